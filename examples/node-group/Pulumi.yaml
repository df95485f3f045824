name: hcloudx-node-group
description: Three control planes behind a load balancer for the Kubernetes API.
runtime: nodejs
config:
  subnetId:
    type: string
    description: The cluster's subnet, as <network ID>-<CIDR>.
