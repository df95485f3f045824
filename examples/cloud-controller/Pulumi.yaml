name: hcloudx-cloud-controller
description: An ingress load balancer whose services and targets belong to the cloud controller.
runtime: nodejs
config:
  subnetId:
    type: string
    description: The cluster's subnet, as <network ID>-<CIDR>. The controller's HCLOUD_NETWORK must name that network.
  deleteProtection:
    type: boolean
    default: true
    description: Keeps the controller from deleting the load balancer. Set it to false and run `pulumi up` before a destroy.
