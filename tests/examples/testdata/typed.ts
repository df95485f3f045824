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

export const { joinEndpoint, networkId } = web;
