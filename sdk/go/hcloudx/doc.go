// Load balancers for a Kubernetes cluster's API and ingress on Hetzner Cloud, and node groups that replace the servers behind them a few at a time.
package hcloudx
