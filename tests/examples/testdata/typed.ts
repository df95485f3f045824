// IDs and enum constants go in with no conversion. typed.go is the same program.
import * as hcloud from "@pulumi/hcloud";
import * as hcloudx from "@pulumihcloudx/hcloudx";

const server = new hcloud.Server("node", { serverType: "cx23", image: "debian-13", location: "fsn1" });

const web = new hcloudx.ClusterLoadBalancer("web", {
    clusterName: "prod",
    role: hcloudx.Role.Ingress,
    algorithm: hcloudx.Algorithm.LeastConnections,
    serverIds: [server.id],
    services: [{ listenPort: 80, protocol: hcloudx.Protocol.HTTP }],
});
const second = new hcloud.Server("second", { serverType: "cx23", image: "debian-13", location: "fsn1" });
new hcloudx.NodeTarget("second", { loadBalancerId: web.loadBalancerId, serverId: second.id });

const network = new hcloud.Network("net", { ipRange: "10.0.0.0/16" });
const subnet = new hcloud.NetworkSubnet("nodes", { networkId: network.id.apply(Number), type: "cloud", networkZone: "eu-central", ipRange: "10.0.1.0/24" });
const api = new hcloudx.ClusterLoadBalancerPool("api", {
    clusterName: "prod",
    subnetId: subnet.id,
    locations: ["fsn1", "nbg1"],
    standbyLocations: ["fsn1"],
    privateHostname: "inner.example.com",
    defaultTargets: false,
});

export const { endpoint, joinEndpoint, networkId } = api;
