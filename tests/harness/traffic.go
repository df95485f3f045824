package harness

import (
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// WithProbesEvery makes a new target healthy after twice the interval. Until then it takes no request, so
// even a target or service that is missing for an instant costs many.
func WithProbesEvery(interval time.Duration) SceneOption {
	return WithSimulator(simulator.Options{ProbeInterval: interval})
}

// ListenOn makes every server, now or later, answer on the ports with its name.
func (c *Cluster) ListenOn(ports ...int) {
	for _, port := range ports {
		c.AddBackend(simulator.Backend{Selector: "!silent", Port: port})
	}
}

// dialUncached looks a name up for each connection, since a cached answer would hide a missing record.
func (c *Cluster) dialUncached(ctx context.Context, network, address string) (net.Conn, error) {
	c.ForgetNames()
	return c.DialContext(ctx, network, address)
}

// AwaitAnswers waits until each of the servers has answered at url, or any server if none is named.
func (c *Cluster) AwaitAnswers(url string, servers ...string) {
	c.T.Helper()
	require.NoError(c.T, visitor.Await(c.T.Context(), c.dialUncached, url, servers...))
}

// VisitDuring sends steady requests to each URL while f runs, and returns the reports in the same order.
func (c *Cluster) VisitDuring(f func(), urls ...string) (reports []visitor.Report) {
	c.T.Helper()
	for _, url := range urls {
		c.AwaitAnswers(url)
	}
	for _, url := range slices.Backward(urls) {
		v := visitor.Start(c.dialUncached, url)
		defer func() { reports = append(reports, v.Stop()) }() // Even if f ends the test.
	}
	f()
	return nil
}

// A LiveStack is a stack whose load balancer serves, and whose inputs are edited one run after another.
type LiveStack struct {
	*Stack
	In Inputs
	// URLs are those on which no request may fail.
	URLs []string
}

// Serve deploys the component, which is to answer at the URLs from then on.
func (c *Cluster) Serve(in Inputs, urls ...string) *LiveStack {
	c.T.Helper()
	s := &LiveStack{c.NewStack(), Inputs{}, urls}
	s.Edit(in)
	s.Up()
	return s
}

// Edit changes some inputs and leaves the others. nil removes one.
func (s *LiveStack) Edit(changes Inputs) {
	s.T.Helper()
	maps.Copy(s.In, changes)
	s.Declare(s.In)
}

// Continues makes an edit that must have these effects, fail no request, and warn of no interruption.
func (s *LiveStack) Continues(changes Inputs, effects ...string) {
	s.T.Helper()
	s.Edit(changes)
	assert.NotContains(s.T, s.UpLosingNothing(changes, effects...), "interrupt", changes)
}

// UpLosingNothing runs the declared change, and returns the run's warnings. what names it in a failure.
func (s *LiveStack) UpLosingNothing(what any, effects ...string) (warnings string) {
	s.T.Helper()
	reports := s.Cluster.VisitDuring(func() {
		assert.ElementsMatch(s.T, effects, s.Cluster.EffectsOf(func() { warnings = WarningsOf(s.Up()) }), what)
	}, s.URLs...)
	for i, report := range reports {
		assert.Zero(s.T, len(report.Failures), "%v, at %s: %s", what, s.URLs[i], report)
	}
	return warnings
}

// Breaks makes an edit that must be previewed with the warning, and fail requests at url but none at the stack's
// other URLs. It returns the report for url, which ends with the run.
func (s *LiveStack) Breaks(url string, changes Inputs, warning string, effects ...string) visitor.Report {
	s.T.Helper()
	s.Edit(changes)
	assert.Contains(s.T, WarningsOf(s.Preview()), warning)
	report := s.Cluster.VisitDuring(func() { s.UpLosingNothing(changes, effects...) }, url)[0]
	assert.NotZero(s.T, len(report.Failures), "%v, at %s: %s", changes, url, report)
	return report
}

// ProbeOfAPI is the default check of an API server on that port.
func ProbeOfAPI(port int) *HealthCheck {
	check := DefaultHTTPCheck(port, "/readyz", true)
	check.HTTP.StatusCodes = []string{"200", "401"}
	return check
}

// NewNamedCluster has the zone example.com, and nodes that answer on the ports of both roles.
func NewNamedCluster(t *testing.T, options ...SceneOption) (c *Cluster, zone int64) {
	t.Helper()
	c = NewCluster(t, append(options, WithSimulator(simulator.Options{ProbeInterval: 100 * time.Millisecond, RateLimit: -1}))...)
	for _, port := range []int{80, 443, 6443} {
		c.AddBackend(simulator.Backend{Selector: "cluster=" + ClusterName, Port: port})
	}
	return c, c.AddZone("example.com")
}

// VisitByName sends requests from when url first answers.
func (c *Cluster) VisitByName(url string) *visitor.Visitor {
	c.T.Helper()
	require.NoError(c.T, visitor.Await(c.T.Context(), c.DialContext, url))
	v := visitor.Start(c.DialContext, url)
	c.T.Cleanup(func() { v.Stop() })
	return v
}

func AssertNoneFailed(t *testing.T, v *visitor.Visitor) {
	t.Helper()
	t.Log(v.Stop())
	assert.Empty(t, v.Stop().Failures)
}

// FailuresButOn leaves out the requests that a sick newcomer gets under hopeful health until its check has failed.
// No client can prevent those. Under cautious health it leaves out nothing.
func (c *Cluster) FailuresButOn(newcomer string, report visitor.Report) []visitor.Failure {
	return slices.DeleteFunc(slices.Clone(report.Failures), func(failure visitor.Failure) bool {
		return c.hopeful && strings.Contains(failure.Err.Error(), newcomer)
	})
}

var StoppingTraffic = Inputs{"waitForHealthy": Inputs{"minTargets": 0}}

const QuickProbes = 100 * time.Millisecond

func (c *Cluster) PublicURL(name string, port int) string {
	return fmt.Sprintf("http://%s:%d", c.LoadBalancer(name).PublicNet.IPv4.IP, port)
}
