package protection_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestARefusedRunLeavesNothingForTheNextToActOn(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 2))
	before := c.AddForeignIngress()
	s := c.NewStack()
	s.Declare(Inputs{"role": "ingress"})
	s.AssertFailed(s.TryUp(), "Set adopt")

	shared := Inputs{"role": "ingress", "adopt": IngressName, "subnetId": nil, "cloudControllerManaged": true}
	s.Declare(shared)
	s.Up()
	s.Declare(Inputs{"role": "ingress", "adopt": IngressName, "type": "lb99", "services": ListeningOn(8080)})
	s.AssertFailed(s.TryUp(), "lb99")
	s.Declare(shared)
	s.UpChangesNothing()

	after := c.LoadBalancer(IngressName)
	assert.Equal(t, before.Services, after.Services)
	assert.Equal(t, before.Targets, after.Targets)
	assert.Equal(t, before.PrivateNet, after.PrivateNet)
}

func TestAStrangerThatTookTheNameIsLeftAloneWithoutARefresh(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 2))
	s := c.NewStack()
	s.Declare(Inputs{"role": "ingress"})
	s.Up()
	c.DeleteAtConsole(c.LoadBalancer(IngressName))
	c.AddForeignIngress()

	s.Declare(Inputs{"role": "ingress", "services": ListeningOn(8080)})
	s.AssertRefused("pulumi up --refresh")
}

func TestAReplacementStopsAtProtectionAndAtAnotherOwner(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	old, successor := c.NewStack(), c.NewStack()
	old.Declare(Inputs{"deleteProtection": true})
	old.Up()
	assert.Empty(t, c.WritesDuring(func() { old.AssertFailed(old.TryUp("--replace", APIURN), "set deleteProtection to false") }))

	old.Declare(nil)
	old.Up()

	successor.Declare(c.TakingOver(APIName, Inputs{"name": "successor"}))
	successor.Up()
	old.Declare(Inputs{"location": "hel1"})
	assert.Empty(t, c.WritesDuring(func() { old.AssertFailed(old.TryUp(), "has been adopted by another ClusterLoadBalancer") }))
}

func TestAProtectedComponentLosesNoService(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.DeclareAll(Resources{"api": WithOptions(c.Component(Inputs{"services": ListeningOn(8080)}), Inputs{"protect": true})})
	s.Up()
	s.DeclareAll(Resources{"api": WithOptions(c.Component(nil), Inputs{"protect": true})})
	s.AssertRefused("because it is protected")
}
