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
    defaultTargets: false,
    hostname: `api.${zone}`,
    dnsZone: zone,
});

// Put your own installer here. If it runs etcd, it must first remove the member that has this server's name.
const userData = pulumi.interpolate`#!/bin/sh
install-control-plane --version ${config.require("version")} --join ${api.joinEndpoint}
`;

let previous: hcloudx.NodeTarget | undefined;
for (const name of ["cp-1", "cp-2", "cp-3"]) {
    const server = new hcloud.Server(
        name,
        {
            name, // With a fixed name, Pulumi deletes the old server before it makes the new one.
            location,
            serverType: "cx23",
            image: "ubuntu-24.04",
            labels: { cluster: "prod" },
            networks: [{ networkId: subnet.networkId, aliasIps: [] }],
            userData,
        },
        { dependsOn: previous },
    );
    previous = new hcloudx.NodeTarget(name, { loadBalancerId: api.loadBalancerId, serverId: server.id, timeout: "10m" });
}

export const endpoint = api.endpoint;
