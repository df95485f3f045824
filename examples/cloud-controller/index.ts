import * as pulumi from "@pulumi/pulumi";
import * as hcloudx from "@pulumihcloudx/hcloudx";

const config = new pulumi.Config();

const ingress = new hcloudx.ClusterLoadBalancer("ingress", {
    clusterName: "prod",
    role: hcloudx.Role.Ingress,
    subnetId: config.require("subnetId"),
    cloudControllerManaged: true,
    deleteProtection: config.getBoolean("deleteProtection"),
});

// Apply it with `pulumi stack output service | kubectl apply -f -`, or give it to @pulumi/kubernetes.
export const service = {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: "ingress", annotations: ingress.serviceAnnotations },
    spec: {
        type: "LoadBalancer",
        selector: { "app.kubernetes.io/name": "traefik" },
        ports: [
            { name: "web", port: 80, targetPort: "web" },
            { name: "websecure", port: 443, targetPort: "websecure" },
        ],
    },
};
export const ipv4 = ingress.ipv4;
export const controlPlaneNodeLabels = ingress.controlPlaneNodeLabels;
