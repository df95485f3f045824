import * as hcloud from "@pulumi/hcloud";
import * as pulumi from "@pulumi/pulumi";
import * as hcloudx from "@pulumihcloudx/hcloudx";

const config = new pulumi.Config();
const zone = config.require("zone");
const location = "fsn1";

const network = new hcloud.Network("cluster", { ipRange: "10.0.0.0/16" });
const subnet = new hcloud.NetworkSubnet("nodes", {
    networkId: network.id.apply(Number),
    type: "cloud",
    networkZone: "eu-central",
    ipRange: "10.0.1.0/24",
});
const api = new hcloudx.ClusterLoadBalancer("api", {
    clusterName: "prod",
    subnetId: subnet.id,
    location,
    hostname: `api.${zone}`,
    dnsZone: zone,
});

// Put your own installer here. A server passes its gate once it answers on port 6443.
const userData = pulumi.interpolate`#!/bin/sh
install-control-plane --version ${config.require("version")} --join ${api.privateEndpoint}
`;

let previousGate: hcloudx.HealthGate | undefined;
for (const name of ["cp-1", "cp-2", "cp-3"]) {
    const server = new hcloud.Server(
        name,
        {
            name, // With a fixed name, Pulumi deletes the old server before it makes the new one.
            location,
            serverType: "cx23",
            image: "ubuntu-24.04",
            // No role=control-plane: behind the default selector, a server is deleted while it is answering.
            labels: { cluster: "prod" },
            networks: [{ networkId: subnet.networkId, aliasIps: [] }],
            userData,
        },
        { dependsOn: previousGate },
    );
    // Pulumi removes this target before it deletes the server, so requests in flight finish.
    const target = new hcloud.LoadBalancerTarget(name, {
        type: "server",
        loadBalancerId: api.loadBalancerId.apply(Number),
        serverId: server.id.apply(Number),
        usePrivateIp: true,
    });
    previousGate = new hcloudx.HealthGate(
        name,
        { loadBalancerId: api.loadBalancerId, serverIds: [server.id], timeout: "10m" },
        { dependsOn: target },
    );
}

export const endpoint = api.endpoint;
