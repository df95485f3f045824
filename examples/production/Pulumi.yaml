name: hcloudx-production
description: A k3s cluster with a private API, HTTPS ingress, and nodes that are replaced one at a time.
runtime: nodejs
config:
  newCluster:
    type: boolean
    description: True lets the stack's first deploy found a cluster. Later deploys ignore it.
  zone:
    type: string
    description: A zone in Hetzner DNS, such as example.com. Ingress answers at app.<zone>.
  adminCidrs:
    type: string
    description: The ranges that may connect over SSH, with commas between them, such as 203.0.113.7/32.
  sshPublicKey:
    type: string
    description: The key that may log in as root.
  serverToken:
    type: string
    secret: true
    description: The secret with which control planes join. Never change it. Restoring an etcd snapshot needs it too.
  agentToken:
    type: string
    secret: true
    description: Another secret, with which workers join.
  controlPlanes:
    type: string
    default: cp-1,cp-2,cp-3
    description: The control planes' names. The first one founds a new cluster.
  workers:
    type: string
    default: worker-1,worker-2,worker-3
    description: The workers' names.
  location:
    type: string
    default: hel1
    description: Where the servers and load balancers are. It must be in the network zone eu-central.
  controlPlaneType:
    type: string
    default: cpx22
    description: The control planes' server type.
  workerType:
    type: string
    default: cpx32
    description: The workers' server type.
  k3sVersion:
    type: string
    default: v1.34.1+k3s1
    description: The release that the nodes run. Changing it replaces them one at a time.
  drainTime:
    type: string
    default: 30s
    description: How long a node's open requests may take to finish before it is deleted.
  resting:
    type: string
    default: ""
    description: The name of a node to keep out of its load balancer, for maintenance.
