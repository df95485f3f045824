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

function nodeGroup(name: string, serverType: string, loadBalancer: hcloudx.ClusterLoadBalancer) {
    // Each server of a placement group is on another physical host.
    return { name, serverType, loadBalancer, placement: new hcloud.PlacementGroup(name, { type: "spread" }) };
}

const servers: hcloud.Server[] = [];
let previous: hcloudx.NodeTarget | undefined;

/** Each server waits until the one before it is healthy, so a change replaces one at a time, control planes first. */
function addNode(name: string, group: ReturnType<typeof nodeGroup>, userData: pulumi.Input<string>) {
    const server = new hcloud.Server(
        name,
        {
            name: `${clusterName}-${name}`, // With a fixed name, the old server goes first, so etcd never has a member too many.
            location,
            serverType: group.serverType,
            image: "ubuntu-24.04",
            sshKeys: [sshKey.id],
            firewallIds: [firewall.id.apply(Number)],
            placementGroupId: group.placement.id.apply(Number),
            networks: [{ networkId: subnet.networkId, aliasIps: [] }],
            labels: { cluster: clusterName, group: group.name },
            userData,
        },
        { dependsOn: previous },
    );
    servers.push(server);
    previous = new hcloudx.NodeTarget(name, {
        loadBalancerId: group.loadBalancer.loadBalancerId,
        serverId: server.id,
        timeout: "10m",
        drainTime: config.require("drainTime"),
        inService: name !== config.get("resting"),
    });
}

const controlPlanes = nodeGroup("control-plane", "cx23", api);
for (const name of list("controlPlanes")) {
    addNode(name, controlPlanes, controlPlaneUserData(cluster, { founder: name === "cp-1" }));
}
const workers = nodeGroup("worker", "cx33", ingress);
for (const name of list("workers")) {
    addNode(name, workers, workerUserData(cluster, name));
}

const login = pulumi.interpolate`root@${servers[0].ipv4Address}`;
export const url = ingress.endpoint;
export const apiEndpoint = api.privateEndpoint;
export const fetchKubeconfig = pulumi.interpolate`ssh ${login} cat /etc/rancher/k3s/k3s.yaml`;
export const openTunnel = pulumi.interpolate`ssh -N -L 6443:${api.privateIp}:6443 ${login}`;
