package address_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// upWithoutHanging runs an `up` that must not wait for a subnet to empty, which the hcloud provider
// would do for 45 minutes.
func upWithoutHanging(s *Stack) {
	s.T.Helper()
	ctx, giveUp := context.WithTimeout(s.T.Context(), 5*time.Minute)
	defer giveUp()
	s.Cluster.Inject(simulator.Fault{Path: "/networks/*/actions/delete_subnet", Skip: 3, Before: giveUp})
	up := s.Stack.Up(ctx)
	require.NoError(s.T, ctx.Err(), "the run hangs:\n%s", up.Output)
	s.Succeeded(up)
}

func TestTheSubnetCanBeDeletedBeforeItIsReplaced(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ cidr, address string }{
		"the address still fits":     {"10.0.2.0/23", "10.0.2.254"},
		"the address no longer fits": {"10.0.2.0/25", "10.0.2.126"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := c.NewStack()
			declare := func(cidr string) {
				s.DeclareAll(Resources{
					"subnet": WithOptions(OwnSubnet(c.Network, cidr), Inputs{"deleteBeforeReplace": true}),
					"api":    c.Component(Inputs{"subnetId": "${subnet.id}"}),
				})
			}
			declare("10.0.2.0/24")
			s.Up()
			original := c.LoadBalancer(APIName)

			declare(tc.cidr)
			assert.Empty(t, c.WritesDuring(func() { s.Preview() }))
			upWithoutHanging(s)

			c.AssertServesAPI(tc.address)
			assert.Equal(t, original.ID, c.LoadBalancer(APIName).ID)
			s.AssertSettled()
		})
	}
}

// A network with a name of its own is always deleted before it is replaced, and its subnets with it.
func TestANamedNetworkCanChangeItsRange(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 0))
	s := c.NewStack()
	declare := func(ipRange string) {
		s.DeclareProgram(sandbox.Program{
			Variables: Inputs{"networkId": LookedUpID("hcloud:getNetwork", "network")},
			Resources: Resources{
				"network": {Type: "hcloud:index/network:Network", Properties: Inputs{"name": "own", "ipRange": ipRange}},
				"subnet":  OwnSubnet("${networkId}", "172.16.1.0/24"),
				"api":     c.Component(Inputs{"subnetId": "${subnet.id}"}),
			},
		})
	}
	declare("172.16.0.0/16")
	s.Up()
	original := c.LoadBalancer(APIName)

	declare("172.16.0.0/12")
	upWithoutHanging(s)

	c.AssertServesAPI("172.16.1.254")
	lb := c.LoadBalancer(APIName)
	assert.Equal(t, original.ID, lb.ID)
	require.Len(t, lb.PrivateNet, 1)
	assert.NotEqual(t, original.PrivateNet[0].Network, lb.PrivateNet[0].Network)
	s.AssertSettled()
}
