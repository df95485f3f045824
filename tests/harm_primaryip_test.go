package tests_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The hcloud plugin that these tests build predates Primary IPs on load balancers. So they adopt a
// load balancer that has one, and a transform keeps the inputs from that plugin.

var hidePrimaryIPs = transform{loadBalancerType, func(child *pulumi.ResourceTransformResult) {
	delete(child.Props, "ipv4Id")
	delete(child.Props, "ipv6Id")
}}

// addLoadBalancerOnPrimaryIP adds one with the default name, and returns the user's Primary IPv4 that it has.
func (c *cluster) addLoadBalancerOnPrimaryIP() *hcloud.PrimaryIP {
	c.t.Helper()
	ip := &hcloud.PrimaryIP{ID: c.AddPrimaryIP("ipv4", "fsn1")}
	_, _, err := c.Client().LoadBalancer.Create(c.t.Context(), hcloud.LoadBalancerCreateOpts{
		Name: apiName, LoadBalancerType: &hcloud.LoadBalancerType{Name: "lb11"}, Location: &hcloud.Location{Name: "fsn1"},
		PublicNet: &hcloud.LoadBalancerCreateOptsPublicNet{IPv4: ip},
	})
	require.NoError(c.t, err)
	return ip
}

func (c *cluster) setAutoDelete(ip *hcloud.PrimaryIP, on bool) {
	c.t.Helper()
	_, _, err := c.Client().PrimaryIP.Update(c.t.Context(), ip, hcloud.PrimaryIPUpdateOpts{AutoDelete: &on})
	require.NoError(c.t, err)
}

func TestAReplacementThatWouldDeleteADeclaredPrimaryIPIsRefused(t *testing.T) {
	t.Parallel()
	for name, byFlag := range map[string]bool{"a new Primary IPv6": false, "the replace flag": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			ip := c.addLoadBalancerOnPrimaryIP()
			s := c.stack()
			s.up(s.transformed(inputs{"adopt": apiName, "primaryIpv4Id": idText(ip.ID)}, hidePrimaryIPs))
			c.setAutoDelete(ip, true)
			declared := inputs{"primaryIpv4Id": idText(ip.ID)}
			var flags []string
			if byFlag {
				flags = []string{"--replace", apiURN}
			} else {
				declared["primaryIpv6Id"] = idText(c.AddPrimaryIP("ipv6", "fsn1"))
			}
			flags = append(flags, s.transformed(declared, hidePrimaryIPs))

			assert.Empty(t, c.writesDuring(func() {
				s.failed(s.tryPreview(flags...), "auto_delete")
				s.failed(s.tryUp(flags...), "auto_delete")
			}))

			c.setAutoDelete(ip, false)
			s.preview(flags...)
		})
	}
}

func TestReverseDNSDoesNotStayOnAPrimaryIPAfterADestroy(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	ip := c.addLoadBalancerOnPrimaryIP()
	pointers := func() map[string]string {
		live, _, err := c.Client().PrimaryIP.GetByID(t.Context(), ip.ID)
		require.NoError(t, err)
		require.NotNil(t, live)
		return live.DNSPtr
	}
	original := pointers()
	s := c.stack()
	s.up(s.transformed(inputs{"adopt": apiName, "primaryIpv4Id": idText(ip.ID), "hostname": "api.example.com"}, hidePrimaryIPs))
	require.NotEqual(t, original, pointers())

	s.destroy()

	assert.Empty(t, c.LoadBalancers())
	assert.Equal(t, original, pointers())
}
