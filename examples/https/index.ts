import * as pulumi from "@pulumi/pulumi";
import * as hcloudx from "@pulumihcloudx/hcloudx";

const config = new pulumi.Config();
const zone = config.require("zone");
const hostname = `app.${zone}`;

// TLS ends at the load balancer. The servers labelled cluster=prod,role=worker get plain HTTP on port 80.
const web = new hcloudx.ClusterLoadBalancer("web", {
    clusterName: "prod",
    role: hcloudx.Role.Ingress,
    subnetId: config.require("subnetId"),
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
            healthCheck: { path: "/healthz" },
        },
    ],
});

export const url = web.endpoint;
