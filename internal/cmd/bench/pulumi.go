package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

type object = map[string]any

// components is a stack of control plane components.
func components(count int, n nodes, flags ...string) contender {
	name := "hcloudx"
	if count > 1 {
		name = strings.Join(append([]string{fmt.Sprint(count, " × hcloudx")}, flags...), " ")
	} else if n.public {
		name = fmt.Sprint("hcloudx, ", n.count, " servers")
	}
	return inPulumi(name, count, n, flags, func(p project) map[string]sandbox.Resource {
		all := map[string]sandbox.Resource{}
		for i := range count {
			name := fmt.Sprint("api", i)
			properties := object{"clusterName": "prod", "name": name, "type": n.loadBalancerType}
			if !n.public {
				properties["subnetId"] = p.subnetID()
			}
			if n.byID {
				properties["serverIds"] = slice.Map(p.serverIDs, func(id int64) string { return fmt.Sprint(id) })
			}
			all[name] = sandbox.Resource{Type: sandbox.ComponentType, Properties: properties}
		}
		return all
	})
}

// withKeyService shows what Pulumi's passphrase costs a contender. OpenTofu does not encrypt its state.
func withKeyService(c contender) contender {
	return contender{c.name + ", no passphrase", c.loadBalancers, c.nodes, func(dir string, p project) (runner, error) {
		program, err := c.prepare(dir, p)
		if err != nil {
			return nil, err
		}
		return program, program.(pulumiRunner).UseKeyService()
	}}
}

// byHand is the resources that the component stands for, with none of its checks.
func byHand(n nodes) contender {
	return inPulumi("Pulumi by hand", 1, n, nil, func(p project) map[string]sandbox.Resource {
		// The YAML host refuses a string ID where hcloud wants a number. The same scene gives the same
		// IDs, so a twin tells which one is coming.
		twin := newProject(simulator.Options{}, n)
		defer twin.Close()
		id := twin.AddLoadBalancer(simulator.LoadBalancer{Name: "api"})
		all := map[string]sandbox.Resource{
			"lb": {Type: "hcloud:LoadBalancer", Properties: object{"name": "api", "loadBalancerType": n.loadBalancerType, "location": "fsn1"}},
			"network": {Type: "hcloud:LoadBalancerNetwork", Options: object{"dependsOn": []string{"${lb}"}}, Properties: object{
				"loadBalancerId": id, "subnetId": p.subnetID(), "ip": "10.0.1.254",
			}},
			"service": {Type: "hcloud:LoadBalancerService", Properties: object{
				"loadBalancerId": "${lb.id}", "protocol": "tcp", "listenPort": 6443, "destinationPort": 6443,
				"healthCheck": object{
					"protocol": "http", "port": 6443, "interval": 5, "timeout": 5, "retries": 3,
					"http": object{"path": "/readyz", "tls": true, "statusCodes": []string{"200", "401"}},
				},
			}},
		}
		target := func(name string, properties object) {
			properties["loadBalancerId"], properties["usePrivateIp"] = id, true
			all[name] = sandbox.Resource{Type: "hcloud:LoadBalancerTarget", Options: object{"dependsOn": []string{"${network}"}}, Properties: properties}
		}
		for _, server := range p.serverIDs {
			target(fmt.Sprint("server", server), object{"type": "server", "serverId": server})
		}
		if !n.byID {
			target("selector", object{"type": "label_selector", "labelSelector": "cluster=prod,role=control-plane"})
		}
		return all
	})
}

func inPulumi(name string, loadBalancers int, n nodes, flags []string, resources func(project) map[string]sandbox.Resource) contender {
	return contender{name, loadBalancers, n, func(dir string, p project) (runner, error) {
		stack, err := newStack(dir, p)
		if err != nil {
			return nil, err
		}
		return pulumiRunner{stack, flags}, stack.SetProgram(sandbox.Program{Resources: resources(p)})
	}}
}

func newStack(dir string, p project) (*sandbox.Stack, error) {
	env := sandbox.Project(p.Endpoint(), simulator.Token)
	// The sandbox tunes its processes for running many at once, which users do not.
	for _, name := range []string{"GOGC", "GOMEMLIMIT", "PULUMI_PARALLEL"} {
		env[name] = ""
	}
	return sandbox.New(dir, sandbox.Options{Bin: "bin", Env: env})
}

// withStack runs use on a new stack in a temporary folder.
func (p project) withStack(use func(*sandbox.Stack) error) error {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	stack, err := newStack(dir, p)
	if err != nil {
		return err
	}
	defer stack.Close()
	return use(stack)
}

func deploy(ctx context.Context, stack *sandbox.Stack, program sandbox.Program) error {
	if err := stack.SetProgram(program); err != nil {
		return err
	}
	return stack.Up(ctx).Err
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
