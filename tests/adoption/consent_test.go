package adoption_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestACopyOfAProgramCannotTakeItsLoadBalancer(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	addServing(c, "old", nil, DefaultSelector, Forwarding(6443, 6443))
	production, staging, third := c.NewStack(), c.NewStack(), c.NewStack()
	production.Declare(Inputs{"adopt": "old", "deleteProtection": true})
	production.Up()
	owner := c.OwnerOf("old")

	staging.Declare(Inputs{"adopt": "old", "deleteProtection": false})
	staging.AssertRefused("belongs to another ClusterLoadBalancer, whose stack would lose it", `set adoptFrom to "`+owner+`"`)
	assert.Empty(t, c.WritesDuring(func() { staging.Destroy() }))
	production.UpChangesNothing()

	consenting := Inputs{"adopt": "old", "adoptFrom": " " + strings.ToUpper(owner)}
	staging.Declare(consenting)
	assert.Equal(t, []string{"PUT load_balancers"}, c.EffectsOf(func() { staging.Up() }))
	staging.UpChangesNothing()

	third.Declare(consenting)
	third.AssertRefused("adoptFrom: ", "is not who holds it now", `set adoptFrom to "`+c.OwnerOf("old")+`"`)
	staging.Declare(Inputs{"adopt": "old"})
	staging.UpChangesNothing()
}

func TestADestroyWithAStaleTokenRemovesNothing(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	zone := c.AddZone("example.com")
	s, heir := c.NewStack(), c.NewStack()
	s.DeclareAll(Resources{"api": c.Component(nil), "web": c.Pool(nil)})
	s.Up()
	heir.Declare(Inputs{"adopt": APIName, "adoptFrom": c.OwnerOf(APIName)})
	heir.Up()
	before := s.URNs()

	s.Setenv("HCLOUD_TOKEN", strings.Repeat("x", 64))
	for _, flags := range [][]string{nil, {"--continue-on-error"}} {
		s.AssertFailed(s.TryDestroy(flags...), "rejects the token")
		assert.ElementsMatch(t, before, s.URNs())
	}

	s.Setenv("HCLOUD_TOKEN", c.Token)
	s.AssertFailed(s.TryDestroy(), "has been adopted by another ClusterLoadBalancer")
	s.Forget("urn:pulumi:dev::sandbox::" + sandbox.ComponentType + "::api")
	s.Destroy()
	c.AssertServesAPI("10.0.1.254")
	assert.Empty(t, c.Records(zone))
}

func TestAStackWhoseStoredTokenIsRevokedHasAWayOut(t *testing.T) {
	t.Parallel()
	for name, wayOut := range map[string]func(*Stack){
		"destroy with the program": func(s *Stack) { s.Destroy("--run-program") },
		"up before the removal": func(s *Stack) {
			s.Up()
			s.DeclareAll(Resources{"hetzner": s.Cluster.ExplicitProvider()})
			s.Up()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithSimulator(simulator.Options{Tokens: []string{simulator.Token, SecondToken}}))
			s := c.NewStack()
			Connections["providers"](c, s)
			s.Up()
			c.RevokeToken(c.Token)
			c.Token = SecondToken
			s.DeclareAll(Resources{"hetzner": c.ExplicitProvider()})

			assert.Empty(t, c.WritesDuring(func() {
				s.AssertFailed(s.TryDestroy(), "rejects the token", "pulumi destroy --run-program")
				s.AssertFailed(s.TryUp(), "A deletion uses the token of the last `pulumi up`")
			}))

			Connections["providers"](c, s)
			wayOut(s)
			assert.Empty(t, c.LoadBalancers())
		})
	}
}

func TestUpRefusesWhatAPreviewCannotSeeInTheState(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.DeclareAll(Resources{"mine": {Type: LoadBalancerType, Properties: Inputs{"name": "mine", "loadBalancerType": "lb11", "location": "fsn1"}}})
	s.Up()
	// With no stack output and no provider in common, nothing tells a preview that the stack has a state.
	s.Declare(Inputs{"adopt": "mine"})

	assert.Empty(t, c.WritesDuring(func() { s.AssertFailed(s.TryUp("--skip-preview=false"), `set adoptFrom to "mine"`) }))
}

func TestAnAdoptionThatIsStoppedAtItsFirstWriteIsFinished(t *testing.T) {
	t.Parallel()
	firstWrite := simulator.Fault{Method: http.MethodPut, Path: OneLoadBalancer}
	for name, stop := range map[string]func(*Stack){
		"by Ctrl-C": func(s *Stack) { s.RunStoppedAfter("up", firstWrite, (*sandbox.Command).Interrupt) },
		"by a kill": func(s *Stack) {
			s.UpKilledAfter(firstWrite)
			s.AssertFailed(s.TryUp(), "to finish an adoption that was killed", s.Cluster.OwnerOf(IngressName))
			s.Declare(s.Cluster.TakingOver(IngressName, Inputs{"role": "ingress"}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			lb, s := c.AddForeignIngress(), c.NewStack()
			s.Declare(Inputs{"role": "ingress", "adopt": IngressName})

			AssertNothingTakenOff(t, c.EffectsOf(func() {
				stop(s)
				s.Up()
			}))

			assert.Equal(t, lb.Services, c.LoadBalancer(IngressName).Services)
			s.AssertSettled()
		})
	}
}
