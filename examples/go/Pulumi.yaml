name: hcloudx-go
description: A Kubernetes API load balancer in a new private network.
runtime: go
