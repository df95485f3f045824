package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
)

type object = map[string]any

const (
	apiPort     = 6443
	bootTimeout = 5 * time.Minute
)

// A scene is a network with the two nodes in its subnet 10.0.1.0/24.
type scene struct {
	network int64
	servers []int64
}

func (p project) createNetwork(ctx context.Context) (int64, error) {
	return p.create(ctx, "network",
		`"name": "live", "ip_range": "10.0.0.0/16", "subnets": [`+subnet("10.0.1.0/24", p.networkZone)+`]`)
}

func subnet(cidr, zone string) string {
	return fmt.Sprintf(`{"type": "cloud", "ip_range": %q, "network_zone": %q}`, cidr, zone)
}

// A cluster is the stack under test: an API load balancer, and a NodeGroup of two servers.
type cluster struct {
	project
	stack   *sandbox.Stack
	network int64
	// pin is privateIp, and resting a node that is out of service.
	pin, resting string
	// version goes into the user data, so that a new one replaces the servers.
	version int
	// lostInRoll describes the requests that have failed during the roll, if any.
	lostInRoll error
	// These belong to the one service. check has the health check's inputs other than its timing.
	destinationPort int
	check           object
}

// tryCluster takes the stack through its life. Before the destroy, it lends the servers to borrow.
func tryCluster(ctx context.Context, p project, checkout string, say func(string, ...any), borrow func(scene)) error {
	dir, err := os.MkdirTemp("", label)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	env := sandbox.Project(p.endpoint, p.token)
	if p.real {
		env["HTTPS_PROXY"] = os.Getenv("HTTPS_PROXY") // The sandbox's own leads nowhere.
	}
	if p.probeInterval > 0 {
		env[periodVariable] = p.period(quick).String()
	}
	c := &cluster{project: p, destinationPort: apiPort}
	if c.stack, err = sandbox.New(dir, sandbox.Options{Bin: filepath.Join(checkout, "bin"), Env: env}); err != nil {
		return err
	}
	defer c.stack.Close()

	for _, step := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"Deploying, and sending requests", c.deploy},
		{"Moving the private address", c.move},
		{"Mistyping the destination port under requests", c.mistype},
		{"Changing the health check under requests", c.changeCheck},
		{"Rolling the group under requests", c.roll},
		{"Comparing with the simulator", func(ctx context.Context) error { return c.lend(ctx, borrow) }},
		{"Destroying", c.destroy},
	} {
		say("%s.", step.name)
		if err := cmp.Or(step.run(ctx), ctx.Err()); err != nil {
			return errors.Join(c.lostInRoll, fmt.Errorf("%s: %w", strings.ToLower(step.name), err))
		}
	}
	return c.lostInRoll
}

func (c *cluster) deploy(ctx context.Context) (err error) {
	if c.network, err = c.createNetwork(ctx); err != nil {
		return err
	}
	if err := c.up(ctx, "10.0.1.254"); err != nil {
		return err
	}
	if preview := c.stack.Preview(ctx, "--expect-no-changes"); preview.Err != nil {
		return preview.Err
	}
	// A group's first deploy waits for no server, and a real one may take minutes to boot.
	for deadline := time.Now().Add(bootTimeout); ; {
		err := visitor.Await(ctx, c.dial, c.output("endpoint"), nodeNames...)
		if err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}

func (c *cluster) move(ctx context.Context) error {
	c.pin = "10.0.1.200"
	if err := c.up(ctx, c.pin); err != nil {
		return err
	}
	return visitor.Await(ctx, c.dial, c.output("endpoint"), nodeNames...)
}

// underRequests fails if the change does, or if any of the steady requests that are sent meanwhile does.
func (c *cluster) underRequests(change func() error) error {
	requests := visitor.Start(c.dial, c.output("endpoint"))
	err := change()
	if report := requests.Stop(); len(report.Failures) > 0 {
		return errors.Join(err, errors.New(report.String()))
	}
	return err
}

func (c *cluster) lend(ctx context.Context, borrow func(scene)) error {
	servers, err := c.serverIDs(ctx)
	if err == nil {
		borrow(scene{c.network, servers})
	}
	return err
}

// serverIDs are in the order of [nodeNames].
func (c *cluster) serverIDs(ctx context.Context) (ids []int64, err error) {
	for _, name := range nodeNames {
		server, _, err := c.client.Server.GetByName(ctx, name)
		if server == nil {
			return nil, cmp.Or(err, errors.New("there is no server "+name))
		}
		ids = append(ids, server.ID)
	}
	return ids, nil
}

func (c *cluster) destroy(ctx context.Context) error {
	if err := c.stack.Destroy(ctx).Err; err != nil {
		return err
	}
	if lb, _, err := c.client.LoadBalancer.GetByName(ctx, "live-control-plane"); lb != nil || err != nil {
		return cmp.Or(err, errors.New("the load balancer is still there"))
	}
	return nil
}

// up deploys the stack as it is now, and requires Hetzner to have the load balancer at address.
func (c *cluster) up(ctx context.Context, address string) error {
	if err := c.stack.SetProgram(c.program()); err != nil {
		return err
	}
	if err := c.stack.Up(ctx).Err; err != nil {
		return err
	}
	r, err := c.send(ctx, "GET /load_balancers/"+c.output("loadBalancerId"))
	if at := r.loadBalancer.PrivateNet; err == nil && (len(at) != 1 || at[0].IP != address) {
		return fmt.Errorf("the load balancer is at %v, and not at %s", at, address)
	}
	return err
}

// output is empty if it cannot be read, which fails whatever uses it.
func (c *cluster) output(name string) string {
	outputs, _ := c.stack.Outputs()
	text, _ := outputs[name].(string)
	return text
}

func (c *cluster) program() sandbox.Program {
	check := object{"interval": quick.interval, "timeout": quick.timeout, "retries": quick.retries}
	maps.Copy(check, c.check)
	subnetID := fmt.Sprint(c.network, "-10.0.1.0/24")
	all := map[string]sandbox.Resource{"api": {Type: sandbox.ComponentType, Properties: object{
		"clusterName": "live", "subnetId": subnetID, "location": c.location,
		"privateIp": c.pin, "labels": object{label: ""}, "defaultTargets": false,
		"services": []object{{"listenPort": apiPort, "destinationPort": c.destinationPort, "healthCheck": check}},
	}}}
	var nodes []object
	for _, name := range nodeNames {
		nodes = append(nodes, object{"name": name, "labels": object{label: "", "node": name}, "inService": name != c.resting})
	}
	all["nodes"] = sandbox.Resource{Type: "hcloudx:index:NodeGroup", Properties: object{
		"loadBalancerIds": []string{"${api.loadBalancerId}"}, "nodes": nodes, "subnetId": subnetID,
		"serverType": c.serverType, "image": "ubuntu-24.04", "location": c.location, "userData": userData(c.version),
		"drainTime": (c.settleTime + time.Second).String(),
		// Two servers cost less than three, and they run no etcd. They still roll one at a time.
		"allowDowntime": true,
	}}
	return sandbox.Program{Resources: all, Outputs: object{"endpoint": "${api.endpoint}", "loadBalancerId": "${api.loadBalancerId}"}}
}
