name: hcloudx-typescript
description: A Kubernetes API load balancer in a new private network.
runtime: nodejs
