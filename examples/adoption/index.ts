import * as hcloudx from "@pulumihcloudx/hcloudx";

// From the first `pulumi up` on, the load balancer is this stack's. It is protected until you set deleteProtection to false.
const api = new hcloudx.ClusterLoadBalancer("api", {
    clusterName: "prod",
    adopt: "prod-lb",
    labelSelectors: ["role=api"], // The targets that it has now.
});

export const endpoint = api.endpoint;
export const privateIp = api.privateIp;
