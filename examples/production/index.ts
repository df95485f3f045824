import * as hcloud from "@pulumi/hcloud";
import * as pulumi from "@pulumi/pulumi";
import * as hcloudx from "@pulumihcloudx/hcloudx";
import { Cluster, controlPlaneUserData, workerUserData } from "./k3s";

const config = new pulumi.Config();
const list = (key: string) => config.require(key).split(",").map((item) => item.trim());

const clusterName = "prod";
const location = config.require("location");
const nodeRange = "10.0.1.0/24";
const zone = config.require("zone");
const hostname = `app.${zone}`;
const generations = config.getObject<Record<string, number>>("generations") ?? {};

/** Reads a list of nodes from the configuration. A node's id changes when a new generation replaces its server. */
function nodesOf(key: string) {
    return list(key).map((name) => ({
        id: `${name}.${generations[name] ?? 0}`,
        name: `${clusterName}-${name}`,
        generation: generations[name] ?? 0,
        inService: name !== config.get("resting"),
    }));
}
const controlPlaneNodes = nodesOf("controlPlanes");

// The network's labels record which server may found the cluster, and that it may do so only in the first hour.
// ignoreChanges keeps them as the first deploy wrote them. So a newCluster that is left on permits nothing later,
// and turning it off changes no server's user data.
const inAnHour = Math.floor(Date.now() / 1000) + 3600;
const founding = {
    founder: controlPlaneNodes[0].id,
    "found-before": String(config.requireBoolean("newCluster") ? inAnHour : 0),
};
const network = new hcloud.Network(
    "cluster",
    { ipRange: "10.0.0.0/16", labels: founding },
    { ignoreChanges: ["labels"] },
);
const foundBefore = (id: string) =>
    network.labels.apply((labels) => (labels?.founder === id ? labels["found-before"] : "0"));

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
    defaultTargets: false,
    // The default also accepts 401, which a control plane can answer before it is ready.
    services: [{ listenPort: 6443, healthCheck: { statusCodes: ["200"] } }],
});

// TLS ends here, with a certificate that Hetzner renews. Traefik gets plain HTTP on each worker's port 80.
const ingress = new hcloudx.ClusterLoadBalancer("ingress", {
    clusterName,
    role: hcloudx.Role.Ingress,
    subnetId: subnet.id,
    location,
    hostname,
    dnsZone: zone,
    defaultTargets: false,
    defaultServices: false,
    services: [
        {
            listenPort: 443,
            destinationPort: 80,
            protocol: hcloudx.Protocol.HTTPS,
            managedCertificateDomains: [hostname],
            http: { redirectHttp: true },
            // Traefik answers 404 until you deploy an Ingress, which an HTTP check would count as unhealthy.
            healthCheck: { protocol: hcloudx.Protocol.TCP },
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

function nodeGroup(
    name: string,
    loadBalancer: hcloudx.ClusterLoadBalancer,
    serverType: string,
    nodes: hcloudx.types.input.NodeGroupNodeArgs[],
    dependsOn: pulumi.Resource[] = [],
) {
    const { loadBalancerId } = loadBalancer;
    // Each server of a placement group is on another physical host.
    const placement = new hcloud.PlacementGroup(name, { type: "spread" });
    const group = new hcloudx.NodeGroup(
        name,
        {
            loadBalancerIds: [loadBalancerId],
            nodes,
            serverType,
            location,
            image: "ubuntu-24.04",
            subnetId: subnet.id,
            sshKeys: [sshKey.id],
            firewallIds: [firewall.id],
            placementGroupId: placement.id,
            labels: { cluster: clusterName, group: name },
            drainTime: config.require("drainTime"),
            timeout: "10m",
        },
        { dependsOn },
    );
    // A group does not wait on its first deploy. The gate does, so `pulumi up` fails if the nodes never come up.
    const minTargets = nodes.filter((node) => node.inService).length;
    const gate = new hcloudx.HealthGate(name, { loadBalancerId, minTargets, timeout: "10m" }, { dependsOn: group });
    return { group, gate };
}

const controlPlanes = nodeGroup(
    "control-plane",
    api,
    config.require("controlPlaneType"),
    controlPlaneNodes.map(({ id, ...node }) => ({ ...node, userData: controlPlaneUserData(cluster, foundBefore(id)) })),
);
// A kubelet must not be newer than the API server, so the workers change after the control planes.
nodeGroup(
    "worker",
    ingress,
    config.require("workerType"),
    nodesOf("workers").map(({ id, ...node }) => ({ ...node, userData: workerUserData(cluster, node.name) })),
    [controlPlanes.group, controlPlanes.gate],
);

const login = pulumi.interpolate`root@${controlPlanes.group.ipv4s[controlPlaneNodes[0].name]}`;
export const url = ingress.endpoint;
export const apiEndpoint = api.privateEndpoint;
export const fetchKubeconfig = pulumi.interpolate`ssh ${login} cat /etc/rancher/k3s/k3s.yaml`;
export const openTunnel = pulumi.interpolate`ssh -N -L 6443:${api.privateIp}:6443 ${login}`;
