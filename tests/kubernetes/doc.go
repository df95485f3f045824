// Package kubernetes puts real Kubernetes API servers behind the component's load balancer, in the simulator.
// It also gives three simulated servers a real etcd member each, to show that a NodeGroup keeps their majority.
//
// It needs etcd, kube-apiserver and kubectl on PATH, which `make test-kubernetes` sees to.
package kubernetes
