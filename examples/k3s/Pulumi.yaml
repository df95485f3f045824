name: hcloudx-k3s
description: A three-node k3s cluster whose nodes join through its API load balancer.
runtime: nodejs
config:
  joinToken:
    type: string
    secret: true
    description: The secret with which nodes join, such as the output of `openssl rand -hex 32`.
  sshPublicKey:
    type: string
    description: The key that may log in as root.
