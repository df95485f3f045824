package protection_test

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
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about what outlives its component on purpose, and must not be taken for a leftover.

func TestWhatIsRetainedIsNoLeftover(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	s := c.NewStack()
	s.DeclareAll(Resources{
		"named":   WithOptions(c.Component(Named), Inputs{"retainOnDelete": true}),
		"secured": WithOptions(c.Component(Inputs{"name": "secured", "services": Secured["services"]}), Inputs{"retainOnDelete": true}),
		"bare":    WithOptions(c.Component(HandedOver(Inputs{"subnetId": nil, "deleteProtection": false})), Inputs{"retainOnDelete": true}),
	})
	s.Up()

	assert.Empty(t, c.WritesDuring(func() { s.Destroy() }))
}

// retainChildren leaves the state as a transform does that sets retainOnDelete on some children.
func retainChildren(s *Stack, typePrefixes ...string) {
	s.T.Helper()
	state, err := s.State()
	require.NoError(s.T, err)
	for i, child := range state.Resources {
		state.Resources[i].RetainOnDelete = slices.ContainsFunc(typePrefixes, func(prefix string) bool {
			return strings.HasPrefix(string(child.Type), prefix)
		})
	}
	deployment, err := json.Marshal(state)
	require.NoError(s.T, err)
	exported, err := json.Marshal(apitype.UntypedDeployment{Version: 3, Deployment: deployment})
	require.NoError(s.T, err)
	file := filepath.Join(s.T.TempDir(), "state.json")
	require.NoError(s.T, os.WriteFile(file, exported, 0o600))
	s.Succeeded(s.Run(s.T.Context(), "stack", "import", "--file", file))
}

func TestARetainedLoadBalancerStaysThoughItIsStripped(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"subnetId": nil})
	s.Up()
	retainChildren(s, LoadBalancerType)
	client, lb := &c.Client().LoadBalancer, &hcloud.LoadBalancer{ID: c.LoadBalancer(APIName).ID}
	_, _, serviceErr := client.DeleteService(t.Context(), lb, 6443)
	_, _, targetErr := client.RemoveLabelSelectorTarget(t.Context(), lb, DefaultSelector)
	require.NoError(t, errors.Join(serviceErr, targetErr))

	s.Destroy()

	assert.Len(t, c.LoadBalancers(), 1)
}

func TestALoadBalancerThatIsTakenOutOfTheStateStaysWithItsNames(t *testing.T) {
	t.Parallel()
	for name, declared := range map[string]Inputs{
		"in use":                   Named,
		"waiting for a controller": HandedOver(Inputs{"subnetId": nil, "deleteProtection": false}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			c.AddZone("example.com")
			s := c.NewStack()
			s.Declare(declared)
			s.Up()
			s.Succeeded(s.Run(t.Context(), "state", "delete", "--yes", "--target-dependents", APIURN))

			assert.Empty(t, c.WritesDuring(func() { s.Destroy() }))
		})
	}
}

func TestALeftoverThatSomeoneHasProtectedStays(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.UpLosingReplies("/load_balancers")
	lb := c.LoadBalancer(APIName)
	c.Protect(APIName)

	assert.Empty(t, c.WritesDuring(func() {
		assert.Contains(t, s.Destroy().Output, "load balancer "+IDText(lb.ID)+" is no longer in the stack")
	}))
}

func TestALeftoverCertificateThatSomeoneUsesStays(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(Secured)
	s.UpLosingReplies("/certificates")
	certificates, err := c.Client().Certificate.All(t.Context())
	require.NoError(t, err)
	other := &hcloud.LoadBalancer{ID: c.AddLoadBalancer(simulator.LoadBalancer{Name: "other"})}
	_, _, err = c.Client().LoadBalancer.AddService(t.Context(), other, hcloud.LoadBalancerAddServiceOpts{
		Protocol: hcloud.LoadBalancerServiceProtocolHTTPS, HTTP: &hcloud.LoadBalancerAddServiceOptsHTTP{Certificates: certificates},
	})
	require.NoError(t, err)

	assert.Empty(t, c.WritesDuring(func() { s.Destroy() }))
}

func TestAKeptNameLosesNoRecordWithThePublicInterface(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	public := Inputs{"additionalHostnames": []string{"www.example.com"}, "dnsZone": "example.com"}
	private := Merged(public, Inputs{"publicInterface": false})
	s.Declare(public)
	s.Up()

	s.DeclareAll(Resources{"api": WithOptions(c.Component(private), Inputs{"retainOnDelete": true})})
	s.AssertRefused(
		"publicInterface: false deletes the AAAA record of www.example.com, which the retainOnDelete option forbids")

	s.Declare(private)
	s.Up()
	assert.Len(t, c.AddressRecords(zone), 1)
	s.DeclareAll(Resources{"api": WithOptions(c.Component(private), Inputs{"protect": true})})
	s.UpChangesNothing()
}

func TestAProtectedComponentChangesItsReverseDNS(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	for _, host := range []string{"old.example.com", "new.example.com"} {
		s.DeclareAll(Resources{"api": WithOptions(c.Component(Inputs{"hostname": host}), Inputs{"protect": true})})
		s.Up()
		assert.Equal(t, host, c.LoadBalancer(APIName).PublicNet.IPv4.DNSPtr)
	}
	s.AssertSettled()
}

func TestARetainedLoadBalancerIsNotReplacedOnRequest(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.DeclareAll(Resources{"api": WithOptions(c.Component(nil), Inputs{"retainOnDelete": true})})
	s.Up()
	original := c.LoadBalancer(APIName)

	assert.Empty(t, c.WritesDuring(func() {
		s.AssertFailed(s.TryUp("--replace", APIURN), "the retainOnDelete option forbids")
		s.Declare(nil)
		s.Up()
	}))

	s.Up("--replace", APIURN)
	assert.NotEqual(t, original.ID, c.LoadBalancer(APIName).ID)
}
