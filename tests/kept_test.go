package tests_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests are about what outlives its component on purpose, and must not be taken for a leftover.

func TestWhatIsRetainedIsNoLeftover(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	s.declareAll(resources{
		"named":   withOptions(c.component(named), inputs{"retainOnDelete": true}),
		"secured": withOptions(c.component(inputs{"name": "secured", "services": secured["services"]}), inputs{"retainOnDelete": true}),
		"bare":    withOptions(c.component(handedOver(inputs{"subnetId": nil, "deleteProtection": false})), inputs{"retainOnDelete": true}),
	})
	s.up()

	assert.Empty(t, c.writesDuring(func() { s.destroy() }))
}

// retainChildren leaves the state as a transform does that sets retainOnDelete on some children.
func (s *stack) retainChildren(typePrefixes ...string) {
	s.t.Helper()
	state, err := s.State()
	require.NoError(s.t, err)
	for i, child := range state.Resources {
		state.Resources[i].RetainOnDelete = slices.ContainsFunc(typePrefixes, func(prefix string) bool {
			return strings.HasPrefix(string(child.Type), prefix)
		})
	}
	deployment, err := json.Marshal(state)
	require.NoError(s.t, err)
	exported, err := json.Marshal(apitype.UntypedDeployment{Version: 3, Deployment: deployment})
	require.NoError(s.t, err)
	file := filepath.Join(s.t.TempDir(), "state.json")
	require.NoError(s.t, os.WriteFile(file, exported, 0o600))
	s.succeeded(s.Run(s.t.Context(), "stack", "import", "--file", file))
}

func TestARetainedLoadBalancerStaysThoughItIsStripped(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"subnetId": nil})
	s.up()
	s.retainChildren(loadBalancerType)
	client, lb := &c.Client().LoadBalancer, &hcloud.LoadBalancer{ID: c.loadBalancer(apiName).ID}
	_, _, serviceErr := client.DeleteService(t.Context(), lb, 6443)
	_, _, targetErr := client.RemoveLabelSelectorTarget(t.Context(), lb, defaultSelector)
	require.NoError(t, errors.Join(serviceErr, targetErr))

	s.destroy()

	assert.Len(t, c.LoadBalancers(), 1)
}

func TestALoadBalancerThatIsTakenOutOfTheStateStaysWithItsNames(t *testing.T) {
	t.Parallel()
	for name, declared := range map[string]inputs{
		"in use":                   named,
		"waiting for a controller": handedOver(inputs{"subnetId": nil, "deleteProtection": false}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			c.AddZone("example.com")
			s := c.stack()
			s.declare(declared)
			s.up()
			s.succeeded(s.Run(t.Context(), "state", "delete", "--yes", "--target-dependents", apiURN))

			assert.Empty(t, c.writesDuring(func() { s.destroy() }))
		})
	}
}

func TestALeftoverThatSomeoneHasProtectedStays(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.upLosingReplies("/load_balancers")
	lb := c.loadBalancer(apiName)
	c.protect(apiName)

	assert.Empty(t, c.writesDuring(func() {
		assert.Contains(t, s.destroy().Output, "load balancer "+idText(lb.ID)+" is no longer in the stack")
	}))
}

func TestALeftoverCertificateThatSomeoneUsesStays(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	s.declare(secured)
	s.upLosingReplies("/certificates")
	certificates, err := c.Client().Certificate.All(t.Context())
	require.NoError(t, err)
	other := &hcloud.LoadBalancer{ID: c.AddLoadBalancer(simulator.LoadBalancer{Name: "other"})}
	_, _, err = c.Client().LoadBalancer.AddService(t.Context(), other, hcloud.LoadBalancerAddServiceOpts{
		Protocol: hcloud.LoadBalancerServiceProtocolHTTPS, HTTP: &hcloud.LoadBalancerAddServiceOptsHTTP{Certificates: certificates},
	})
	require.NoError(t, err)

	assert.Empty(t, c.writesDuring(func() { s.destroy() }))
}

func TestAKeptNameLosesNoRecordWithThePublicInterface(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	public := inputs{"additionalHostnames": []string{"www.example.com"}, "dnsZone": "example.com"}
	private := merged(public, inputs{"publicInterface": false})
	s.declare(public)
	s.up()

	for _, option := range []string{"protect", "retainOnDelete"} {
		s.declareAll(resources{"api": withOptions(c.component(private), inputs{option: true})})
		s.refused("publicInterface: false deletes the AAAA record of www.example.com, which the " + option + " option forbids")
	}

	s.declare(private)
	s.up()
	assert.Len(t, c.addressRecords(zone), 1)
	s.declareAll(resources{"api": withOptions(c.component(private), inputs{"protect": true})})
	s.upChangesNothing()
}

func TestAProtectedComponentChangesItsReverseDNS(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	for _, host := range []string{"old.example.com", "new.example.com"} {
		s.declareAll(resources{"api": withOptions(c.component(inputs{"hostname": host}), inputs{"protect": true})})
		s.up()
		assert.Equal(t, host, c.loadBalancer(apiName).PublicNet.IPv4.DNSPtr)
	}
	s.settled()
}
