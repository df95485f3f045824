// Command demo gives a running cluster its API load balancer, with the real Pulumi engine and a
// simulated Hetzner Cloud, and sends requests through it. It needs no account. Run it with `make demo`.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func main() {
	if err := run("bin", os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
		os.Exit(1)
	}
}

func run(bin string, out io.Writer) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	cloud := simulator.Start(simulator.Options{ProbeInterval: probeInterval})
	defer cloud.Close()
	dir, err := os.MkdirTemp("", "hcloudx-demo")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	stack, err := sandbox.New(dir, sandbox.Options{Bin: bin, Env: sandbox.Project(cloud.Endpoint(), simulator.Token)})
	if err != nil {
		return err
	}
	defer stack.Close()

	d := &demo{cloud: cloud, stack: stack, out: out, serverNames: map[int64]string{}}
	for i, step := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"A cluster that has run for months, in a simulated Hetzner project", d.setScene},
		{"The program", d.declare},
		{"pulumi preview", d.preview},
		{"pulumi up", d.up},
		{"Requests through the load balancer", d.visit},
		{"A server is powered off", d.loseServer},
		{"pulumi up, again", d.upAgain},
		{"pulumi destroy", d.destroy},
	} {
		d.printf("\n== %d. %s\n\n", i+1, step.title)
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

const (
	clusterName = "prod"
	subnet      = "10.255.0.0/16"
)

type demo struct {
	cloud *simulator.Cloud
	stack *sandbox.Stack
	out   io.Writer

	network        int64
	serverNames    map[int64]string
	loadBalancerID int64
	endpoint       string
}

func (d *demo) setScene(context.Context) error {
	d.network = d.cloud.AddNetwork(simulator.Network{
		Name: clusterName, IPRange: "10.0.0.0/8", Subnets: []simulator.Subnet{{IPRange: subnet}},
	})
	d.cloud.AddLoadBalancer(simulator.LoadBalancer{Name: "traefik", Network: d.network, IP: "10.255.0.1"})
	for i := range 3 {
		name := fmt.Sprint("cp-", i+1)
		id := d.cloud.AddServer(simulator.Server{
			Name: name, Network: d.network,
			Labels: map[string]string{"cluster": clusterName, "role": "control-plane"},
		})
		d.serverNames[id] = name
	}
	d.cloud.AddBackend(simulator.Backend{Selector: "role=control-plane", Port: 6443})
	d.showSubnet()
	return nil
}

func (d *demo) declare(context.Context) error {
	subnetID := fmt.Sprintf("%d-%s", d.network, subnet)
	d.printf("  api:\n    type: %s\n    properties:\n      clusterName: %s\n      subnetId: %s\n",
		sandbox.ComponentType, clusterName, subnetID)
	return d.stack.SetProgram(sandbox.Program{
		Resources: map[string]sandbox.Resource{
			"api": {Type: sandbox.ComponentType, Properties: map[string]any{"clusterName": clusterName, "subnetId": subnetID}},
		},
		Outputs: map[string]any{
			"endpoint": "${api.endpoint}", "privateEndpoint": "${api.privateEndpoint}",
			"certSans": "${api.certSans}", "loadBalancerId": "${api.loadBalancerId}",
		},
	})
}

func (d *demo) preview(ctx context.Context) error { return d.showResult(d.stack.Preview(ctx)) }

func (d *demo) up(ctx context.Context) error {
	if err := d.showResult(d.stack.Up(ctx)); err != nil {
		return err
	}
	outputs, err := d.stack.Outputs()
	if err != nil {
		return err
	}
	d.showOutputs(outputs)
	for _, lb := range d.cloud.LoadBalancers() {
		if fmt.Sprint(lb.ID) == outputs["loadBalancerId"] {
			d.loadBalancerID, d.endpoint = lb.ID, fmt.Sprint(outputs["endpoint"])
			d.showLoadBalancer(lb)
			d.printf("\n")
			d.showSubnet()
			return nil
		}
	}
	return fmt.Errorf("the project has no load balancer %v", outputs["loadBalancerId"])
}

func (d *demo) upAgain(ctx context.Context) error {
	d.cloud.ClearRequests()
	result := d.stack.Up(ctx)
	if err := d.showResult(result); err != nil {
		return err
	}
	changes, writes := len(result.Changes()), len(d.cloud.Writes())
	report := fmt.Sprintf("%d changes and %d writes to Hetzner", changes, writes)
	if changes+writes > 0 {
		return fmt.Errorf("an unchanged program made %s", report)
	}
	d.printf("  %s.\n", report)
	return nil
}

func (d *demo) destroy(ctx context.Context) error {
	if err := d.showResult(d.stack.Destroy(ctx)); err != nil {
		return err
	}
	var left []string
	for _, lb := range d.cloud.LoadBalancers() {
		left = append(left, lb.Name)
	}
	if len(left) != 1 {
		return fmt.Errorf("only the scene's load balancer should be left, but the project has [%s]", strings.Join(left, ", "))
	}
	d.printf("\n")
	d.showSubnet()
	return nil
}
