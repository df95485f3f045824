import pulumi
import pulumi_hcloud as hcloud
import pulumi_hcloudx as hcloudx

network = hcloud.Network("cluster", ip_range="10.0.0.0/16")
subnet = hcloud.NetworkSubnet(
    "nodes",
    network_id=network.id.apply(int),
    type="cloud",
    network_zone="eu-central",
    ip_range="10.0.1.0/24",
)

api = hcloudx.ClusterLoadBalancer("api", cluster_name="prod", subnet_id=subnet.id)

pulumi.export("endpoint", api.endpoint)
pulumi.export("privateIp", api.private_ip)
