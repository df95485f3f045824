package node_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloudtest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const api, web = 6443, 80

// A site is a load balancer on the ports api and web.
type site struct {
	*cloudtest.Cloud
	lb      int64
	servers []int64
}

// newSite has a server for each letter, named a, b and so on. c is a control plane, w a worker, and x is down.
func newSite(t *testing.T, kinds string) site {
	c := cloudtest.New(t, simulator.Options{})
	s := site{Cloud: c, lb: c.AddLoadBalancer(simulator.LoadBalancer{Name: "both", Network: c.Network})}
	c.AddServices(s.lb, api, web)
	for i, kind := range kinds {
		id := c.AddNodes("all", string(rune('a'+i)))[0]
		for port, healthyKind := range map[int]rune{api: 'c', web: 'w'} {
			if kind != healthyKind {
				c.SetHealth(id, port, "unhealthy", "")
			}
		}
		c.AddTargets(s.lb, id)
		s.servers = append(s.servers, id)
	}
	return s
}

func (s site) target(i int) spec.Target {
	return spec.Target{Kind: spec.ServerTarget, Value: spec.FormatID(s.servers[i]), Private: true}
}

func (s site) place(i int) spec.Place {
	return spec.Place{LoadBalancerID: s.lb, Target: s.target(i).Part()}
}

// newRun returns a node with the default settings, in a run in which nothing has happened.
func (s site) newRun() node.Node {
	return node.Node{Run: run.New(nil), Project: s.Open(), DrainTime: 30 * time.Second, Timeout: input.Of("5m")}
}

func TestWhoMayLeave(t *testing.T) {
	for name, tc := range map[string]struct {
		// The first server of kinds asks, after the next ones have been let go.
		kinds     string
		letGo     int
		reason    run.Reason
		minOthers input.Field[int]
		refusal   string
	}{
		"one of two workers is removed":    {kinds: "ww"},
		"the last worker":                  {kinds: "wcc", refusal: "and 0 are, on port 80"},
		"the last but for a sick one":      {kinds: "wx", refusal: "Repair an unhealthy server first"},
		"three workers go down to one":     {kinds: "www", letGo: 1},
		"three workers go down to none":    {kinds: "www", letGo: 2, refusal: "Keep this NodeTarget"},
		"a worker beside a sick one goes":  {kinds: "wwx"},
		"but it is not replaced":           {kinds: "wwx", reason: run.Replacement, refusal: `server "c"`},
		"nor does it rest":                 {kinds: "wwx", reason: run.Rest, refusal: "set minOthers to 1"},
		"one of three control planes":      {kinds: "ccc", reason: run.Replacement},
		"one of two control planes":        {kinds: "cc", refusal: "etcd needs a majority"},
		"the only control plane":           {kinds: "c", reason: run.Replacement, refusal: "Add another server first"},
		"workers make no majority":         {kinds: "ccwww", refusal: "2 other targets must be healthy and 1 are"},
		"five control planes go to three":  {kinds: "ccccc", letGo: 1},
		"but not to two in one run":        {kinds: "ccccc", letGo: 2, refusal: "must be healthy and 2 are"},
		"two workers at once":              {kinds: "wwww", letGo: 1, reason: run.Replacement, refusal: "dependsOn"},
		"two workers rest":                 {kinds: "www", letGo: 1, reason: run.Rest},
		"two of five are no majority":      {kinds: "cccxx", refusal: "must be healthy and 2 are"},
		"two of four are no majority":      {kinds: "cccx", refusal: "must be healthy and 2 are"},
		"three of five are":                {kinds: "ccccx"},
		"two of three at once":             {kinds: "ccc", letGo: 1, reason: run.Replacement, refusal: "dependsOn"},
		"a move takes no member from etcd": {kinds: "cc", reason: run.Move},
		"a sick server may always go":      {kinds: "xx", reason: run.Replacement},
		"minOthers lowers the majority":    {kinds: "ccx", reason: run.Replacement, minOthers: input.Of(1)},
		"minOthers lets the last one go":   {kinds: "c", reason: run.Replacement, minOthers: input.Of(0)},
		"minOthers raises the number":      {kinds: "www", minOthers: input.Of(3), refusal: "3 other targets"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(t, tc.kinds)
				n := s.newRun()
				for i := range tc.letGo {
					other := n
					other.URN = resource.URN(fmt.Sprint("other-", i))
					_, err := other.MayLeave(t.Context(), tc.reason, s.place(i+1))
					require.NoError(t, err)
				}
				n.MinOthers = tc.minOthers

				_, err := n.MayLeave(t.Context(), tc.reason, s.place(0))

				assert.Equal(t, tc.refusal == "", n.Run.Nodes.LetGo.Has(s.place(0)))
				if tc.refusal == "" {
					assert.NoError(t, err)
				} else {
					assert.ErrorContains(t, err, tc.refusal)
				}
			})
		})
	}
}

func TestAServerIsDrainedForItsTimeAndPutBackOnceItsHealthHasLasted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, "ww")
		n, start := s.newRun(), time.Now()
		n.Ports = []int{web}

		permits, err := n.MayLeave(t.Context(), run.Replacement, s.place(0))
		require.NoError(t, err)
		require.NoError(t, n.Drain(t.Context(), permits...))
		assert.Equal(t, []spec.Target{s.target(1)}, spec.TargetsOf(s.LoadBalancer(s.lb)))
		assert.Equal(t, 30*time.Second, time.Since(start))

		require.NoError(t, n.PutBack(t.Context(), s.LoadBalancer(s.lb), s.target(0)))
		assert.Equal(t, 50*time.Second, time.Since(start))
		n.URN = "next"
		_, err = n.MayLeave(t.Context(), run.Replacement, s.place(1))
		assert.NoError(t, err, "the first counts again")
	})
}

func TestASuccessorThatNobodyHasAwaitedHoldsUpTheNextServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, "www")
		n := s.newRun()
		n.Timeout = input.Of("0s")
		permits, err := n.MayLeave(t.Context(), run.Replacement, s.place(0))
		require.NoError(t, err)
		require.NoError(t, n.Drain(t.Context(), permits...))
		require.NoError(t, n.PutBack(t.Context(), s.LoadBalancer(s.lb), s.target(0)))

		n.URN = "next"
		_, err = n.MayLeave(t.Context(), run.Replacement, s.place(1))

		assert.ErrorContains(t, err, "may still be booting")
	})
}

func TestAServerThatHasBeenLetGoDoesNotCountBehindASelector(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, "ccc")
		selector := hcloud.LoadBalancerAddLabelSelectorTargetOpts{Selector: "pool", UsePrivateIP: new(true)}
		_, _, err := s.Client().LoadBalancer.AddLabelSelectorTarget(t.Context(), s.LoadBalancer(s.lb), selector)
		require.NoError(t, err)
		n := s.newRun()
		_, err = n.MayLeave(t.Context(), run.Replacement, s.place(0))
		require.NoError(t, err)

		n.URN = "next"
		_, err = n.MayLeave(t.Context(), run.Replacement, s.place(1))

		assert.ErrorContains(t, err, "2 other targets must be healthy and 1 are")
	})
}

func TestOfTwoRunsThatWereLetGoOnOneAnswerTheSecondPutsItsServerBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, "ccc")
		first, second := s.newRun(), s.newRun()
		firstPermits, err := first.MayLeave(t.Context(), run.Replacement, s.place(0))
		require.NoError(t, err)
		secondPermits, err := second.MayLeave(t.Context(), run.Replacement, s.place(1))
		require.NoError(t, err)

		require.NoError(t, first.Drain(t.Context(), firstPermits...))
		assert.ErrorContains(t, second.Drain(t.Context(), secondPermits...), "is put back")

		assert.ElementsMatch(t, []spec.Target{s.target(1), s.target(2)}, spec.TargetsOf(s.LoadBalancer(s.lb)))
	})
}

func TestAWaitThatFailsNamesTheWayOut(t *testing.T) {
	for name, tc := range map[string]struct {
		kinds, timeout, failure string
	}{
		"nothing serves yet":       {"x", "1m", `is not meant to be healthy yet, set timeout to "0s"`},
		"one port serves nothing":  {"w", "1m", "answer on port 6443 yet, set ports to the others"},
		"the wait is switched off": {"x", "0s", ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(t, tc.kinds)
				n := s.newRun()
				n.Timeout = input.Of(tc.timeout)

				if err := n.PutBack(t.Context(), s.LoadBalancer(s.lb), s.target(0)); tc.failure == "" {
					assert.NoError(t, err)
				} else {
					assert.ErrorContains(t, err, tc.failure)
				}
			})
		})
	}
}
