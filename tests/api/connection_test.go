package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestNoRequestReachesTheEnvironmentsProject(t *testing.T) {
	t.Parallel()
	for name, connect := range Connections {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			other := NewCluster(t)
			ours := NewCluster(t, WithSimulator(simulator.Options{Tokens: []string{SecondToken}}))
			s := other.NewStack()
			connect(ours, s)

			up := s.Up("--skip-preview=false", "--diff")
			assert.Equal(t, "10.0.1.254", ours.LoadBalancer(APIName).PrivateIP())
			s.AssertHidden(ours.Token, up)
			s.Destroy("--refresh")

			assert.Empty(t, ours.LoadBalancers())
			assert.Empty(t, other.Requests())
			assert.Equal(t, map[string]bool{ours.Token: true}, tokensSeen(ours))
		})
	}
}

func TestAnExplicitProviderOutranksStackConfiguration(t *testing.T) {
	t.Parallel()
	other := NewCluster(t)
	ours := NewCluster(t, WithSimulator(simulator.Options{Tokens: []string{SecondToken}}))
	s := other.NewStack()
	Connections["stack configuration"](other, s)
	Connections["providers"](ours, s)

	s.Up()

	assert.Equal(t, "10.0.1.254", ours.LoadBalancer(APIName).PrivateIP())
	assert.Empty(t, other.Requests())
}

func TestTheEnvironmentsTokenIsNeverInTheClear(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)

	up := s.Up("--skip-preview=false", "--diff", "--debug")

	s.AssertHidden(c.Token, up)
}

func TestANewTokenLeavesTheLoadBalancerAlone(t *testing.T) {
	t.Parallel()
	for name, connect := range map[string]func(*Cluster, *Stack){
		"environment": func(c *Cluster, s *Stack) {
			s.Setenv("HCLOUD_TOKEN", c.Token)
			s.Declare(nil)
		},
		"providers":           Connections["providers"],
		"stack configuration": Connections["stack configuration"],
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithSimulator(simulator.Options{Tokens: []string{simulator.Token, SecondToken}}))
			top := c.AddStranger("stranger", "10.0.1.254")
			s := c.NewStack()
			connect(c, s)
			s.Up()
			c.RemoveServer(top) // A fresh choice would now differ.

			c.Token = SecondToken
			connect(c, s)

			assert.Empty(t, c.WritesDuring(func() { s.Up() }))
			assert.Equal(t, "10.0.1.253", s.Output("privateIp"))
			c.ClearRequests()
			s.Destroy("--refresh")
			assert.Equal(t, map[string]bool{SecondToken: true}, tokensSeen(c), "the old token may have been revoked")
		})
	}
}

func TestADestroyWithANewTokenStillStopsAtAnotherOwner(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSimulator(simulator.Options{Tokens: []string{simulator.Token, SecondToken}}))
	s := c.NewStack()
	Connections["providers"](c, s)
	s.Up()
	c.RevokeToken(c.Token)
	c.Token = SecondToken
	Connections["providers"](c, s)
	successor := c.NewStack()
	successor.Declare(c.TakingOver(APIName, Inputs{"name": "successor"}))
	successor.Up()

	assert.Empty(t, c.WritesDuring(func() {
		s.AssertFailed(s.TryDestroy("--run-program"), "has been adopted by another ClusterLoadBalancer")
	}))
}

func tokensSeen(c *Cluster) map[string]bool {
	seen := map[string]bool{}
	for _, r := range c.Requests() {
		seen[r.Token] = true
	}
	return seen
}
