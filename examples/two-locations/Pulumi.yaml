name: hcloudx-two-locations
description: Ingress in two locations, under a zone's own name and a wildcard.
runtime: nodejs
config:
  subnetId:
    type: string
    description: The cluster's subnet, as <network ID>-<CIDR>.
  zone:
    type: string
    description: A zone in Hetzner DNS, such as example.com.
