// Package kubernetes puts real Kubernetes API servers behind the component's load balancer, in the simulator.
//
// It needs etcd, kube-apiserver and kubectl on PATH, which `make test-kubernetes` sees to.
package kubernetes
