name: hcloudx-yaml
description: A Kubernetes API load balancer in an existing subnet.
runtime: yaml
config:
  subnetId:
    type: string # <network ID>-<CIDR>, such as 4711-10.0.1.0/24
resources:
  api:
    type: hcloudx:ClusterLoadBalancer
    properties:
      clusterName: prod
      subnetId: ${subnetId}
outputs:
  endpoint: ${api.endpoint}
  privateIp: ${api.privateIp}
