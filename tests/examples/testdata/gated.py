"""A pool and a gate under their Python names. This program is type-checked, not run."""

import pulumi
import pulumi_hcloudx as hcloudx

pool = hcloudx.ClusterLoadBalancerPool(
    "web",
    cluster_name="prod",
    role=hcloudx.Role.INGRESS,
    locations=["fsn1", "nbg1"],
    hostname="example.com",
    additional_hostnames=["*.apps.example.com"],
    dns_zone="example.com",
    dns_ttl=60,
    overwrite_dns=True,
)
hcloudx.HealthGate("fsn1", load_balancer_id=pool.load_balancer_ids["fsn1"], min_targets=2, ports=[443])

pulumi.export("ipv4s", pool.ipv4s)
pulumi.export("private_ips", pool.private_ips)
