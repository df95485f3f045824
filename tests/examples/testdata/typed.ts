// IDs and enum constants go in with no conversion. typed.go is the same program.
import * as hcloud from "@pulumi/hcloud";
import * as pulumi from "@pulumi/pulumi";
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
const spares = new hcloudx.NodeGroup("spares", { loadBalancerIds: [web.loadBalancerId], nodes: [] });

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

// This sets inputs of hcloud's Server that the group does not have. It leaves cp-1 alone: in an inline program,
// Pulumi's Node.js SDK drops the secret marks from the props that a transform returns, for a plain hcloud.Server too.
const protectSecond: pulumi.ResourceTransform = ({ name, props, opts }) =>
    name === "control-planes-cp-2"
        ? { props: { ...props, deleteProtection: true, rebuildProtection: true }, opts }
        : undefined;

const group = new hcloudx.NodeGroup("control-planes", {
    loadBalancerIds: [api.loadBalancerIds["nbg1"]],
    nodes: [{ name: "cp-1" }, { name: "cp-2", serverType: "cx33", privateIp: "10.0.1.12", userData: "public" }],
    subnetId: subnet.id,
    serverType: "cx23",
    image: "debian-13",
    location: "fsn1",
    userData: pulumi.secret("join-token"),
}, { transforms: [protectSecond] });

export const { endpoint, joinEndpoint, networkId } = api;
export const spareIds = spares.serverIds;
export const firstId = group.serverIds["cp-1"];
export const firstIpv4 = group.ipv4s["cp-1"];
export const secondPrivateIp = group.privateIps["cp-2"];
