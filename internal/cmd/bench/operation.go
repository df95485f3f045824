package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	requestTime     = 5 * time.Second
	requestInterval = 500 * time.Millisecond
)

// An operation is one timed command on a fleet.
type operation struct {
	key string
	// version is what the command deploys. A destroy has none.
	version *version
	// underTraffic is true if clients send requests meanwhile.
	underTraffic bool
}

var (
	firstVersion = version{userData: "v1", serverType: "cx23"}

	firstDeploy  = operation{"deploy", &firstVersion, false}
	unchangedRun = operation{"unchanged", &firstVersion, false}
	roll         = operation{"roll", &version{userData: "v2", serverType: "cx23"}, true}
	resize       = operation{"resize", &version{userData: "v1", serverType: "cx33"}, true}
	destruction  = operation{"destroy", nil, false}
)

// An outcome is what one operation has cost.
type outcome struct {
	began time.Time
	took  time.Duration
	// log has the requests to Hetzner's API.
	log []simulator.Request
	// pluginMB is zero if it was not watched.
	pluginMB float64

	// These are of an operation under traffic.
	sent, fewestControlPlanes int
	failures                  []visitor.Failure
}

// measure returns once every node answers, though it times only the command.
func (f *fleet) measure(ctx context.Context, op operation) (o outcome, err error) {
	if op.underTraffic {
		defer f.watchTraffic(&o)()
	}
	if f.wiring.key == nodeGroup.key && f.size == largeFleet {
		peak := watchPlugin(f.stack.Dir())
		defer func() { o.pluginMB = peak() }()
	}
	f.ClearRequests()
	if o.began = time.Now(); op.version == nil {
		err = f.stack.Destroy(ctx).Err
	} else {
		err = deploy(ctx, f.stack, f.program(*op.version))
	}
	o.took, o.log = time.Since(o.began), f.Requests()
	if err == nil && op.version != nil {
		err = f.awaitWhole(ctx)
	}
	return o, cmp.Or(err, f.verify(op))
}

// watchTraffic sends slow requests to both load balancers, and counts the control planes that answer. The function that
// it returns ends both, and writes the result to o.
func (f *fleet) watchTraffic(o *outcome) (stop func()) {
	var visitors []*visitor.Visitor
	for i, scheme := range []string{"https", "http"} {
		t := f.tiers[i]
		url := fmt.Sprint(scheme, "://", f.loadBalancer(t).PrivateNet[0].IP, ":", t.port, visitor.SlowPath)
		visitors = append(visitors, visitor.StartOverlapping(f.DialContext, url, requestInterval))
	}
	time.Sleep(requestTime) // By then, the usual number of requests is open.
	fewest := make(chan int)
	go func() {
		for least := controlPlanes; ; {
			select {
			case fewest <- least:
				return
			case <-time.After(lookInterval):
				least = min(least, f.answering(f.tiers[0]))
			}
		}
	}()
	return func() {
		o.fewestControlPlanes = <-fewest
		for _, v := range visitors {
			report := v.Stop()
			o.sent, o.failures = o.sent+report.Sent, append(o.failures, report.Failures...)
		}
	}
}

// verify keeps a wiring from winning by doing less.
func (f *fleet) verify(op operation) error {
	if op.version == nil {
		if left := len(f.Servers()) + len(f.LoadBalancers()); left > 0 {
			return fmt.Errorf("%d servers and load balancers are left", left)
		}
		return nil
	}
	for _, server := range f.Servers() {
		if found := (version{userData: f.UserData(server.ID), serverType: server.ServerType.Name}); found != *op.version {
			return fmt.Errorf("server %s is %+v", server.Name, found)
		}
	}
	if writes := f.Writes(); op == unchangedRun && len(writes) > 0 {
		return fmt.Errorf("it has made %d writes", len(writes))
	}
	return nil
}
