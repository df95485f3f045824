// A Kubernetes cluster's API or ingress load balancer on Hetzner Cloud, at a private address that is free and stays put.
package hcloudx
