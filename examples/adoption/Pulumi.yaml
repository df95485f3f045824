name: hcloudx-adoption
description: Takes over a load balancer that something else made.
runtime: nodejs
main: index.ts # Or kube-hetzner.ts, or kubeone.ts.
