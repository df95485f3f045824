import * as hcloudx from "@pulumihcloudx/hcloudx";

// The load balancer that KubeOne makes for a cluster named prod.
new hcloudx.ClusterLoadBalancer("api", {
    clusterName: "prod",
    distribution: "kubeadm",
    adopt: "prod-lb",
    labelSelectors: ["kubeone_cluster_name=prod,role=api"],
});
