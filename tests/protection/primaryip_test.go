package protection_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// The hcloud plugin that these tests build predates Primary IPs on load balancers. So they adopt a
// load balancer that has one, and a transform keeps the inputs from that plugin.

func TestAReplacementThatWouldDeleteADeclaredPrimaryIPIsRefused(t *testing.T) {
	t.Parallel()
	for name, byFlag := range map[string]bool{"a new Primary IPv6": false, "the replace flag": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			ip := c.AddLoadBalancerOnPrimaryIP()
			s := c.NewStack()
			s.Up(s.Transformed(Inputs{"adopt": APIName, "deleteProtection": false, "primaryIpv4Id": IDText(ip.ID)}, HidePrimaryIPs))
			c.SetAutoDelete(ip, true)
			declared := Inputs{"deleteProtection": false, "primaryIpv4Id": IDText(ip.ID)}
			var flags []string
			if byFlag {
				flags = []string{"--replace", APIURN}
			} else {
				declared["primaryIpv6Id"] = IDText(c.AddPrimaryIP("ipv6", "fsn1"))
			}
			flags = append(flags, s.Transformed(declared, HidePrimaryIPs))

			assert.Empty(t, c.WritesDuring(func() {
				s.AssertFailed(s.TryPreview(flags...), "auto_delete")
				s.AssertFailed(s.TryUp(flags...), "auto_delete")
			}))

			c.SetAutoDelete(ip, false)
			s.Preview(flags...)
		})
	}
}

func TestReverseDNSDoesNotStayOnAPrimaryIPAfterADestroy(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	ip := c.AddLoadBalancerOnPrimaryIP()
	pointers := func() map[string]string {
		live, _, err := c.Client().PrimaryIP.GetByID(t.Context(), ip.ID)
		require.NoError(t, err)
		require.NotNil(t, live)
		return live.DNSPtr
	}
	original := pointers()
	s := c.NewStack()
	s.Up(s.Transformed(Inputs{"adopt": APIName, "deleteProtection": false, "primaryIpv4Id": IDText(ip.ID), "hostname": "api.example.com"}, HidePrimaryIPs))
	require.NotEqual(t, original, pointers())

	s.Destroy()

	assert.Empty(t, c.LoadBalancers())
	assert.Equal(t, original, pointers())
}
