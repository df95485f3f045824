import * as hcloud from "@pulumi/hcloud";
import * as pulumi from "@pulumi/pulumi";
import * as hcloudx from "@pulumihcloudx/hcloudx";
import { Cluster, controlPlaneUserData, workerUserData } from "./k3s";

const config = new pulumi.Config();
const list = (key: string) => config.require(key).split(",").map((item) => item.trim());

const clusterName = "prod";
const location = "fsn1";
const nodeRange = "10.0.1.0/24";
const zone = config.require("zone");
const hostname = `app.${zone}`;

const network = new hcloud.Network("cluster", { ipRange: "10.0.0.0/16" });
const subnet = new hcloud.NetworkSubnet("nodes", {
    networkId: network.id.apply(Number),
    type: "cloud",
    networkZone: "eu-central",
    ipRange: nodeRange,
});
const sshKey = new hcloud.SshKey("admin", { publicKey: config.require("sshPublicKey") });

// A firewall filters only public interfaces. Nodes and load balancers talk over the network, and need no rule.
const firewall = new hcloud.Firewall("nodes", {
    rules: [{ description: "SSH", direction: "in", protocol: "tcp", port: "22", sourceIps: list("adminCidrs") }],
});

// No firewall can cover a load balancer, so this one does not answer on its public addresses.
const api = new hcloudx.ClusterLoadBalancer("api", {
    clusterName,
    distribution: hcloudx.Distribution.K3s,
    subnetId: subnet.id,
    location,
    publicInterface: false,
    // The default also accepts 401, which a control plane can answer before it is ready.
    services: [{ listenPort: 6443, healthCheck: { statusCodes: ["200"], interval: 5 } }],
});

// TLS ends here, with a certificate that Hetzner renews. Traefik gets plain HTTP on each worker's port 80.
const ingress = new hcloudx.ClusterLoadBalancer("ingress", {
    clusterName,
    role: hcloudx.Role.Ingress,
    subnetId: subnet.id,
    location,
    hostname,
    dnsZone: zone,
    defaultServices: false,
    services: [
        {
            listenPort: 443,
            destinationPort: 80,
            protocol: hcloudx.Protocol.HTTPS,
            managedCertificateDomains: [hostname],
            http: { redirectHttp: true },
            // Traefik answers 404 until you deploy an Ingress, which an HTTP check would count as unhealthy.
            healthCheck: { protocol: hcloudx.Protocol.TCP, interval: 5 },
        },
    ],
});

const cluster: Cluster = {
    version: config.require("k3sVersion"),
    serverToken: config.requireSecret("serverToken"),
    agentToken: config.requireSecret("agentToken"),
    nodeRange,
    api,
    ingress,
};

function nodeGroup(name: string, serverType: string, loadBalancer: hcloudx.ClusterLoadBalancer) {
    // Each server of a placement group is on another physical host.
    return { name, serverType, loadBalancer, placement: new hcloud.PlacementGroup(name, { type: "spread" }) };
}

/** Makes a server, puts it behind its group's load balancer, and gives it a gate that passes once it is healthy there. */
function node(name: string, group: ReturnType<typeof nodeGroup>, userData: pulumi.Input<string>, after: pulumi.Resource[]) {
    const { loadBalancerId } = group.loadBalancer;
    const server = new hcloud.Server(
        name,
        {
            name: `${clusterName}-${name}`,
            location,
            serverType: group.serverType,
            image: "ubuntu-24.04",
            sshKeys: [sshKey.id],
            firewallIds: [firewall.id.apply(Number)],
            placementGroupId: group.placement.id.apply(Number),
            networks: [{ networkId: subnet.networkId, aliasIps: [] }],
            // No role label: behind the default selectors, a server would be deleted while it is answering.
            labels: { cluster: clusterName, group: group.name },
            userData,
        },
        // An edit to one of these would restart or replace every server, and etcd with them. It reaches new nodes only.
        { dependsOn: after, ignoreChanges: ["userData", "image", "serverType", "sshKeys", "location"] },
    );
    // Pulumi removes this target before it deletes the server, so requests in flight finish.
    const target = new hcloud.LoadBalancerTarget(name, {
        type: "server",
        loadBalancerId: loadBalancerId.apply(Number),
        serverId: server.id.apply(Number),
        usePrivateIp: true,
    });
    // Pulumi deletes a node that has left its list only after every gate has passed.
    const gate = new hcloudx.HealthGate(name, { loadBalancerId, serverIds: [server.id], timeout: "10m" }, { dependsOn: target });
    return { server, gate };
}

// etcd takes one new member at a time, so each control plane waits for those before it.
const controlPlanes = nodeGroup("control-plane", "cx23", api);
const controlPlaneNodes: ReturnType<typeof node>[] = [];
const controlPlaneGates = () => controlPlaneNodes.map(({ gate }) => gate);
for (const name of list("controlPlanes")) {
    const userData = controlPlaneUserData(cluster, { founder: name === "cp-1" });
    controlPlaneNodes.push(node(name, controlPlanes, userData, controlPlaneGates()));
}

const workers = nodeGroup("worker", "cx33", ingress);
for (const name of list("workers")) {
    node(name, workers, workerUserData(cluster), controlPlaneGates());
}

const login = pulumi.interpolate`root@${controlPlaneNodes[0].server.ipv4Address}`;
export const url = ingress.endpoint;
export const apiEndpoint = api.privateEndpoint;
export const fetchKubeconfig = pulumi.interpolate`ssh ${login} cat /etc/rancher/k3s/k3s.yaml`;
export const openTunnel = pulumi.interpolate`ssh -N -L 6443:${api.privateIp}:6443 ${login}`;
