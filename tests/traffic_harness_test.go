package tests_test

import (
	"context"
	"maps"
	"net"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// This file sends steady requests through a load balancer while its stack changes.

// withProbesEvery makes a new target healthy after twice the interval. Until then it takes no request, so
// even a target or service that is missing for an instant costs many.
func withProbesEvery(interval time.Duration) sceneOption {
	return withSimulator(simulator.Options{ProbeInterval: interval})
}

// listenOn makes every server, now or later, answer on the ports with its name.
func (c *cluster) listenOn(ports ...int) {
	for _, port := range ports {
		c.AddBackend(simulator.Backend{Selector: "!silent", Port: port})
	}
}

// dialUncached looks a name up for each connection, since a cached answer would hide a missing record.
func (c *cluster) dialUncached(ctx context.Context, network, address string) (net.Conn, error) {
	c.ForgetNames()
	return c.DialContext(ctx, network, address)
}

// awaitAnswers waits until each of the servers has answered at url, or any server if none is named.
func (c *cluster) awaitAnswers(url string, servers ...string) {
	c.t.Helper()
	require.NoError(c.t, visitor.Await(c.t.Context(), c.dialUncached, url, servers...))
}

// visitDuring sends steady requests to each URL while f runs, and returns the reports in the same order.
func (c *cluster) visitDuring(f func(), urls ...string) (reports []visitor.Report) {
	c.t.Helper()
	for _, url := range urls {
		c.awaitAnswers(url)
	}
	for _, url := range slices.Backward(urls) {
		v := visitor.Start(c.dialUncached, url)
		defer func() { reports = append(reports, v.Stop()) }() // Even if f ends the test.
	}
	f()
	return nil
}

// A liveStack is a stack whose load balancer serves, and whose inputs are edited one run after another.
type liveStack struct {
	*stack
	in inputs
	// urls are those on which no request may fail.
	urls []string
}

// serve deploys the component, which is to answer at the URLs from then on.
func (c *cluster) serve(in inputs, urls ...string) *liveStack {
	c.t.Helper()
	s := &liveStack{c.stack(), inputs{}, urls}
	s.edit(in)
	s.up()
	return s
}

// edit changes some inputs and leaves the others. nil removes one.
func (s *liveStack) edit(changes inputs) {
	s.t.Helper()
	maps.Copy(s.in, changes)
	s.declare(s.in)
}

// continues makes an edit that must have these effects, fail no request, and warn of no interruption.
func (s *liveStack) continues(changes inputs, effects ...string) {
	s.t.Helper()
	s.edit(changes)
	assert.NotContains(s.t, s.upLosingNothing(changes, effects...), "interrupt", changes)
}

// upLosingNothing runs the declared change, and returns the run's warnings. what names it in a failure.
func (s *liveStack) upLosingNothing(what any, effects ...string) (warnings string) {
	s.t.Helper()
	reports := s.cluster.visitDuring(func() {
		assert.ElementsMatch(s.t, effects, s.cluster.effectsOf(func() { warnings = warningsOf(s.up()) }), what)
	}, s.urls...)
	for i, report := range reports {
		assert.Zero(s.t, len(report.Failures), "%v, at %s: %s", what, s.urls[i], report)
	}
	return warnings
}

// breaks makes an edit that must be previewed with the warning, and fail requests at url but none at the stack's
// other URLs. It returns the report for url, which ends with the run.
func (s *liveStack) breaks(url string, changes inputs, warning string, effects ...string) visitor.Report {
	s.t.Helper()
	s.edit(changes)
	assert.Contains(s.t, warningsOf(s.preview()), warning)
	report := s.cluster.visitDuring(func() { s.upLosingNothing(changes, effects...) }, url)[0]
	assert.NotZero(s.t, len(report.Failures), "%v, at %s: %s", changes, url, report)
	return report
}
