import * as pulumi from "@pulumi/pulumi";
import * as hcloudx from "@pulumihcloudx/hcloudx";

const config = new pulumi.Config();
const zone = config.require("zone");

// Each location gets a load balancer in front of all servers labelled cluster=prod,role=worker.
// Both names hold the addresses of both. DNS does not drop a location that fails.
const web = new hcloudx.ClusterLoadBalancerPool("web", {
    clusterName: "prod",
    role: hcloudx.Role.Ingress,
    subnetId: config.require("subnetId"),
    locations: ["fsn1", "nbg1"],
    hostname: zone,
    additionalHostnames: [`*.apps.${zone}`],
    dnsZone: zone,
    // A location that leaves the list keeps its load balancer for this long, and `pulumi up` waits.
    dnsTtl: 60,
});

export const url = web.endpoint;
export const ipv4s = web.ipv4s;
export const privateIps = web.privateIps;
