import * as pulumi from "@pulumi/pulumi";
import * as hcloudx from "@pulumihcloudx/hcloudx";

const subnetId = new pulumi.Config().require("subnetId");

// install-node stands for your distribution's installer. The production example has a real one.
const api = new hcloudx.ClusterLoadBalancer("api", { clusterName: "prod", subnetId, defaultTargets: false });

new hcloudx.NodeGroup("control-planes", {
    loadBalancerIds: [api.loadBalancerId],
    nodes: [{ name: "cp-1" }, { name: "cp-2" }, { name: "cp-3" }],
    serverType: "cpx22", image: "ubuntu-24.04", location: "fsn1", subnetId,
    userData: pulumi.interpolate`#!/bin/sh\ninstall-node --join ${api.joinEndpoint}`,
});

export const endpoint = api.endpoint;
