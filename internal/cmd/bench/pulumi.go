package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

type object = map[string]any

// components is a stack of default control plane components.
func components(count int, flags ...string) contender {
	name := "hcloudx"
	if count > 1 {
		name = strings.Join(append([]string{fmt.Sprint(count, " × hcloudx")}, flags...), " ")
	}
	return inPulumi(name, count, flags, func(p project) map[string]sandbox.Resource {
		all := map[string]sandbox.Resource{}
		for i := range count {
			name := fmt.Sprint("api", i)
			all[name] = sandbox.Resource{Type: sandbox.ComponentType, Properties: object{"clusterName": "prod", "subnetId": p.subnetID(), "name": name}}
		}
		return all
	})
}

// byHand is the four resources that the component stands for, with none of its checks.
func byHand() contender {
	return inPulumi("Pulumi by hand", 1, nil, func(p project) map[string]sandbox.Resource {
		// The YAML host refuses a string ID where hcloud wants a number. The same scene gives the same
		// IDs, so a twin tells which one is coming.
		twin := newProject(0)
		defer twin.Close()
		id := twin.AddLoadBalancer(simulator.LoadBalancer{Name: "api"})
		return map[string]sandbox.Resource{
			"lb": {Type: "hcloud:LoadBalancer", Properties: object{"name": "api", "loadBalancerType": "lb11", "location": "fsn1"}},
			"network": {Type: "hcloud:LoadBalancerNetwork", Options: object{"dependsOn": []string{"${lb}"}}, Properties: object{
				"loadBalancerId": id, "subnetId": p.subnetID(), "ip": "10.0.1.254",
			}},
			"service": {Type: "hcloud:LoadBalancerService", Properties: object{
				"loadBalancerId": "${lb.id}", "protocol": "tcp", "listenPort": 6443, "destinationPort": 6443,
				"healthCheck": object{
					"protocol": "http", "port": 6443, "interval": 15, "timeout": 10, "retries": 3,
					"http": object{"path": "/readyz", "tls": true, "statusCodes": []string{"200", "401"}},
				},
			}},
			"target": {Type: "hcloud:LoadBalancerTarget", Options: object{"dependsOn": []string{"${network}"}}, Properties: object{
				"loadBalancerId": id, "type": "label_selector", "labelSelector": "cluster=prod,role=control-plane", "usePrivateIp": true,
			}},
		}
	})
}

func inPulumi(name string, loadBalancers int, flags []string, resources func(project) map[string]sandbox.Resource) contender {
	return contender{name, loadBalancers, func(dir string, p project) (runner, error) {
		stack, err := newStack(dir, p)
		if err != nil {
			return nil, err
		}
		return pulumiRunner{stack, flags}, stack.SetProgram(sandbox.Program{Resources: resources(p)})
	}}
}

func newStack(dir string, p project) (*sandbox.Stack, error) {
	env := sandbox.Project(p.Endpoint(), simulator.Token)
	env["GOGC"] = "100" // The sandbox trades memory for speed, which users' machines do not.
	return sandbox.New(dir, sandbox.Options{Bin: "bin", Env: env})
}

type pulumiRunner struct {
	*sandbox.Stack
	flags []string
}

func (r pulumiRunner) run(ctx context.Context, p phase) error {
	if p == destroy {
		return r.Destroy(ctx, r.flags...).Err
	}
	return r.Up(ctx, r.flags...).Err
}
