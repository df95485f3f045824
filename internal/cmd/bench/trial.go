package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	subnetRange = "10.0.1.0/24"
	largeStack  = 20
)

// A phase is one of the commands that are timed.
type phase int

const (
	create phase = iota
	unchanged
	destroy
	phases
)

// nodes are a project's servers, and how they become targets.
type nodes struct {
	count int
	// byID lists each one, in place of a selector.
	byID bool
	// public leaves them outside the network, which holds only 100.
	public bool
	// loadBalancerType is large enough for them.
	loadBalancerType string
}

var (
	threeNodes = nodes{count: 3, loadBalancerType: "lb11"}
	sixtyNodes = nodes{count: 60, byID: true, loadBalancerType: "lb21"}
)

func publicNodes(count int) nodes {
	return nodes{count: count, byID: true, public: true, loadBalancerType: "lb31"}
}

// A contender is one way to declare the load balancer.
type contender struct {
	name          string
	loadBalancers int
	nodes         nodes
	// prepare writes the program into dir. What it returns runs one phase, and is all that is timed.
	prepare func(dir string, p project) (runner, error)
}

type runner interface {
	run(ctx context.Context, p phase) error
	Close()
}

// A project is a simulated cluster that has its nodes and lacks its load balancer.
type project struct {
	*simulator.Cloud
	network, certificate int64
	// serverIDs are those of the nodes that are targets by ID.
	serverIDs []int64
}

func newProject(options simulator.Options, n nodes) project {
	options.NoProgress = true
	p := project{Cloud: simulator.Start(options)}
	p.network = p.AddNetwork(simulator.Network{Name: "prod", IPRange: "10.0.0.0/16", Subnets: []simulator.Subnet{{IPRange: subnetRange}}})
	for i := range n.count {
		server := simulator.Server{Name: fmt.Sprint("cp-", i), Labels: map[string]string{"cluster": "prod", "role": "control-plane"}}
		if !n.public {
			server.Network = p.network
		}
		if id := p.AddServer(server); n.byID {
			p.serverIDs = append(p.serverIDs, id)
		}
	}
	return p
}

func (p project) subnetID() string { return fmt.Sprintf("%d-%s", p.network, subnetRange) }

// A trial is one contender's way through all phases.
type trial struct {
	seconds, requests [phases]float64
	// pluginMB is the peak resident memory of the hcloudx plugin, or zero if it was not seen.
	pluginMB float64
}

func (c contender) try(ctx context.Context, actionTime time.Duration) (result trial, err error) {
	p := newProject(simulator.Options{ActionTime: actionTime}, c.nodes)
	defer p.Close()
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return result, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	program, err := c.prepare(dir, p)
	if err != nil {
		return result, err
	}
	defer program.Close()

	for current := range phases {
		p.ClearRequests()
		peak := watchPlugin(dir)
		start := time.Now()
		err := program.run(ctx, current)
		result.seconds[current], result.requests[current] = time.Since(start).Seconds(), float64(len(p.Requests()))
		result.pluginMB = max(result.pluginMB, peak())
		if err != nil {
			return result, err
		}
		if err := c.verify(p, current); err != nil {
			return result, err
		}
	}
	return result, nil
}

// verify keeps a contender from winning by doing less.
func (c contender) verify(p project, after phase) error {
	want, all := c.loadBalancers, p.LoadBalancers()
	if after == destroy {
		want = 0
	}
	if len(all) != want {
		return fmt.Errorf("there are %d load balancers instead of %d", len(all), want)
	}
	for _, lb := range all {
		reached := 0
		for _, target := range lb.Targets {
			reached += max(1, len(target.Targets))
		}
		if (len(lb.PrivateNet) == 0) != c.nodes.public || len(lb.Services) != 1 || reached != c.nodes.count {
			return fmt.Errorf("load balancer %s is not whole", lb.Name)
		}
	}
	if writes := p.Writes(); after == unchanged && len(writes) > 0 {
		return fmt.Errorf("an unchanged run made %d writes", len(writes))
	}
	return nil
}
