import * as hcloudx from "@pulumihcloudx/hcloudx";

// The two load balancers that kube-hetzner makes for a cluster named prod.
new hcloudx.ClusterLoadBalancer("api", {
    clusterName: "prod",
    distribution: "k3s",
    adopt: "prod-control-plane",
    labelSelectors: ["cluster=prod,engine=k3s,provisioner=terraform,role=control_plane_node"],
});
new hcloudx.ClusterLoadBalancer("ingress", {
    clusterName: "prod",
    role: "ingress",
    adopt: "prod-traefik",
    cloudControllerManaged: true,
});
