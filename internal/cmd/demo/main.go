// Command demo deploys a load balancer and a node group with the real Pulumi engine and a simulated Hetzner Cloud. It
// then rolls the nodes and makes a mistake, while requests go through. It needs no account. Run it with `make demo`.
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

	stack.Setenv("HCLOUDX_HEALTH_PERIOD", healthPeriod)
	stack.Setenv("HCLOUDX_HEALTH_TIMEOUT", healthTimeout)

	d := &demo{cloud: cloud, stack: stack, out: out, version: "v1"}
	for i, step := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"A simulated Hetzner project, whose subnet already has a load balancer", d.setScene},
		{"The program", d.showProgram},
		{"pulumi up", d.up},
		{"Requests through the load balancer", d.visit},
		{"A new version replaces every server, under steady requests", d.roll},
		{"A mistyped port, under steady requests", d.mistypePort},
		{"A server is powered off", d.loseServer},
		{"pulumi up, with nothing changed", d.upAgain},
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
	apiPort     = 6443

	// These shorten the waits, which the simulator's quick probes allow.
	healthPeriod, healthTimeout = "1s", "3s"
)

type demo struct {
	cloud *simulator.Cloud
	stack *sandbox.Stack
	out   io.Writer

	// version and mistypedPort are what the steps edit in the program.
	version      string
	mistypedPort int

	network        int64
	loadBalancerID int64
	endpoint       string
}

func (d *demo) setScene(context.Context) error {
	d.network = d.cloud.AddNetwork(simulator.Network{
		Name: clusterName, IPRange: "10.0.0.0/8", Subnets: []simulator.Subnet{{IPRange: subnet}},
	})
	d.cloud.AddLoadBalancer(simulator.LoadBalancer{Name: "traefik", Network: d.network, IP: "10.255.0.1"})
	d.cloud.AddBackend(simulator.Backend{Selector: "role=control-plane", Port: apiPort})
	d.showSubnet()
	return nil
}

func (d *demo) program() sandbox.Program {
	type inputs = map[string]any
	subnetID := fmt.Sprintf("%d-%s", d.network, subnet)
	api := inputs{"clusterName": clusterName, "subnetId": subnetID, "defaultTargets": false}
	if d.mistypedPort != 0 {
		api["services"] = []inputs{{"listenPort": apiPort, "destinationPort": d.mistypedPort}}
	}
	return sandbox.Program{
		Resources: map[string]sandbox.Resource{
			"api": {Type: sandbox.ComponentType, Properties: api},
			"control-planes": {Type: "hcloudx:index:NodeGroup", Properties: inputs{
				"loadBalancerIds": []string{"${api.loadBalancerId}"},
				"nodes":           []inputs{{"name": "cp-1"}, {"name": "cp-2"}, {"name": "cp-3"}},
				"serverType":      "cpx22", "image": "ubuntu-24.04", "subnetId": subnetID,
				"labels": inputs{"role": "control-plane"}, "userData": d.version, "drainTime": "1s",
			}},
		},
		Outputs: inputs{
			"endpoint": "${api.endpoint}", "privateEndpoint": "${api.privateEndpoint}",
			"certSans": "${api.certSans}", "loadBalancerId": "${api.loadBalancerId}",
		},
	}
}

// deploy runs `pulumi up` on the program as the steps have edited it.
func (d *demo) deploy(ctx context.Context) sandbox.Result {
	if err := d.stack.SetProgram(d.program()); err != nil {
		return sandbox.Result{Err: err}
	}
	return d.stack.Up(ctx)
}

func (d *demo) up(ctx context.Context) error {
	if err := d.showResult(d.deploy(ctx)); err != nil {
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
	result := d.deploy(ctx)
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
