package harness

import (
	"net/http"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	APIComponentURN = "urn:pulumi:" + sandbox.StackName + "::" + sandbox.ProjectName + "::" + sandbox.ComponentType + "::api"
	OneLoadBalancer = "/load_balancers/*"
	AnyNewService   = "/load_balancers/*/actions/add_service"
)

// UpRefusedAt runs an `up` in which Hetzner refuses for good each request that the fault selects.
func (s *Stack) UpRefusedAt(fault simulator.Fault) sandbox.Result {
	s.T.Helper()
	fault.Code, fault.Times = "invalid_input", -1
	s.Cluster.Inject(fault)
	up := s.TryUp()
	s.AssertFailed(up, "fault injected")
	s.Cluster.ClearFaults()
	return up
}

// HoldUntil returns a hook that holds a request back until the run's other steps have got far enough.
func (c *Cluster) HoldUntil(reached func() bool) func() {
	return func() {
		assert.Eventually(c.T, reached, time.Minute, 20*time.Millisecond, "the other steps never got that far")
	}
}

// RunStoppedAfter runs a command, and calls stop once a request has taken effect, before the reply.
func (s *Stack) RunStoppedAfter(command string, request simulator.Fault, stop func(*sandbox.Command) error) sandbox.Result {
	s.T.Helper()
	started := make(chan *sandbox.Command, 1)
	request.After = func() { assert.NoError(s.T, stop(<-started)) }
	struck := s.Cluster.FaultsStruck()
	s.Cluster.Inject(request)
	running, err := s.Start(s.T.Context(), sandbox.Unattended(command)...)
	require.NoError(s.T, err)
	started <- running
	result := running.Wait()
	require.Greater(s.T, s.Cluster.FaultsStruck(), struck, result.Output)
	return result
}

const (
	AnyRecord  = "/zones/*/rrsets"
	AnyPointer = "/load_balancers/*/actions/change_dns_ptr"
)

// UpLosingReplies runs an `up` whose writes to path take effect, and never learns that they did.
func (s *Stack) UpLosingReplies(path string, flags ...string) {
	s.T.Helper()
	s.Cluster.Inject(simulator.Fault{Method: http.MethodPost, Path: path, LoseReply: true, Times: -1})
	s.AssertFailed(s.TryUp(flags...), "EOF")
	s.Cluster.ClearFaults()
}

// UpKilledAfter runs an `up` that dies once a request has taken effect, before the reply.
func (s *Stack) UpKilledAfter(request simulator.Fault) {
	s.T.Helper()
	s.AssertFailed(s.RunStoppedAfter("up", request, (*sandbox.Command).Kill))
	s.Succeeded(s.Run(s.T.Context(), "cancel", "--yes"))
}

const AnyServiceUpdate = "/load_balancers/*/actions/update_service"

var ForwardedElsewhere = Inputs{"services": []Inputs{{"listenPort": 6443, "destinationPort": 7443}}}
