name: hcloudx-k3s
description: A three-node k3s cluster whose nodes join through its API load balancer.
runtime: nodejs
config:
  adminCidrs:
    type: string
    description: The ranges that may connect over SSH, with commas between them, such as 203.0.113.7/32.
  joinToken:
    type: string
    secret: true
    description: The secret with which nodes join, such as the output of `openssl rand -hex 32`.
  sshPublicKey:
    type: string
    description: The key that may log in as root.
