import * as hcloud from "@pulumi/hcloud";
import * as hcloudx from "@pulumihcloudx/hcloudx";

const network = new hcloud.Network("cluster", { ipRange: "10.0.0.0/16" });
const subnet = new hcloud.NetworkSubnet("nodes", {
    networkId: network.id.apply(Number),
    type: "cloud",
    networkZone: "eu-central",
    ipRange: "10.0.1.0/24",
});

const api = new hcloudx.ClusterLoadBalancer("api", { clusterName: "prod", subnetId: subnet.id });

export const endpoint = api.endpoint;
export const privateIp = api.privateIp;
