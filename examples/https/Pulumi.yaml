name: hcloudx-https
description: An ingress load balancer with DNS records and a managed certificate.
runtime: nodejs
config:
  subnetId:
    type: string
    description: The cluster's subnet, as <network ID>-<CIDR>.
  zone:
    type: string
    description: A zone in Hetzner DNS, such as example.com.
