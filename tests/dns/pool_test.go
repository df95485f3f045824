package dns_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestAPoolServesItsNamesFromEveryLocation(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 2))
	zone := c.AddZone("example.com")
	c.SetHealthOf("unhealthy", c.Workers...) // Names without records do not wait.
	s := c.NewStack()
	s.DeclarePool(Inputs{"locations": []string{" NBG1", "fsn1", "nbg1"}})

	preview := s.Preview()
	assert.Len(t, preview.StepsOf(LoadBalancerType), 2)
	assert.Empty(t, preview.Messages("warning"))
	s.Up()

	fsn1, nbg1 := c.LoadBalancer("prod-ingress-fsn1"), c.LoadBalancer("prod-ingress-nbg1")
	assert.Equal(t, "nbg1", nbg1.Location.Name)
	assert.Equal(t, c.Workers, nbg1.Servers())
	assert.Equal(t, PointingTo(PoolNames, fsn1, nbg1), c.Records(zone))
	s.AssertOutputs(map[string]any{
		"endpoint":        "https://example.com",
		"loadBalancerIds": Inputs{"fsn1": IDText(fsn1.ID), "nbg1": IDText(nbg1.ID)},
		"ipv4s":           Inputs{"fsn1": fsn1.PublicNet.IPv4.IP, "nbg1": nbg1.PublicNet.IPv4.IP},
		"ipv6s":           Inputs{"fsn1": fsn1.PublicNet.IPv6.IP, "nbg1": nbg1.PublicNet.IPv6.IP},
		"privateIps":      Inputs{"fsn1": "10.0.1.253", "nbg1": "10.0.1.252"},
		"certSans": []any{
			"example.com", "*.apps.example.com",
			fsn1.PublicNet.IPv4.IP, fsn1.PublicNet.IPv6.IP, "10.0.1.253", nbg1.PublicNet.IPv4.IP, nbg1.PublicNet.IPv6.IP, "10.0.1.252",
		},
	})
	s.DeclarePool(Inputs{"dnsZone": IDText(zone)})
	s.UpChangesNothing("--refresh")

	s.DeclarePool(Inputs{"publicInterface": false, "dnsTtl": 86400})
	s.Up()
	private := []string{"10.0.1.252", "10.0.1.253"}
	assert.Equal(t, map[string][]string{"@ A": private, "*.apps A": private}, c.Records(zone))

	// A destroy that waited for this TTL would outlast the test's own limit.
	effects := c.EffectsOf(func() { s.Destroy() })
	assert.Equal(t, []string{"DELETE zones", "DELETE zones", "DELETE load_balancers", "DELETE load_balancers"}, effects)
	assert.Empty(t, c.Contents())
}

func TestANewLocationJoinsANameOnlyOnceItIsHealthy(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.DeclarePool(Inputs{"locations": []string{"nbg1"}})
	s.Up()
	nbg1 := c.LoadBalancer("prod-ingress-nbg1")
	c.SetHealthOf("unhealthy", c.Workers...)
	s.DeclarePool(Inputs{"additionalHostnames": []string{"*.apps.example.com", "new.example.com"}, "waitForHealthy": Inputs{"timeout": "1s"}})

	s.AssertFailed(s.TryUp(), "keeps its old addresses until load balancer", "in fsn1 is healthy", `server "worker-1"`)

	fsn1 := c.LoadBalancer("prod-ingress-fsn1")
	want := PointingTo(PoolNames, nbg1)
	maps.Copy(want, PointingTo([]string{"new"}, fsn1, nbg1))
	assert.Equal(t, want, c.Records(zone))

	c.SetHealthOf("healthy", c.Workers...)
	s.Up()
	assert.Equal(t, PointingTo(append([]string{"new"}, PoolNames...), fsn1, nbg1), c.Records(zone))
	s.AssertSettled()
}

func TestAPoolIsCheckedAsAWholeBeforeAnythingIsMade(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSubnets("10.0.1.0/29"), WithNodes(0, 5))
	c.AddRecord(c.AddZone("example.com"), "taken", "A", "192.0.2.1")
	s := c.NewStack()

	// A pool checks its locations, then its members, then its names. Here is one refusal from each stage.
	s.DeclarePool(Inputs{"locations": []string{"fsn1", "ash"}})
	s.AssertRefused("locations[1]: ash is in network zone us-east")
	s.DeclarePool(nil)
	s.AssertRefused("subnetId: subnet 10.0.1.0/29 is full")
	s.DeclarePool(Inputs{"locations": []string{"fsn1"}, "hostname": "taken.example.com"})
	s.AssertRefused("hostname: taken.example.com already has a record")

	s.DeclarePool(Inputs{"type": "lb99", "locations": []string{"fsn1", "mars"}, "additionalHostnames": []string{"example.org"}})
	preview := s.TryPreview()
	s.AssertFailed(preview, `locations[1]: "mars"`, "additionalHostnames[0]: example.org lies outside")
	assert.NotContains(t, preview.Output, "location: ")
	assert.Equal(t, 1, strings.Count(preview.Messages("error")[0], `"lb99" is not`), "members share a problem")
}

func TestAPoolsPreviewListsItsChildrenWhileValuesAreUnknown(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.DeclareAll(Resources{"upstream": Upstream, "web": c.Pool(Inputs{
		"locations": []any{"fsn1", Late("nbg1")}, "subnetId": Late(c.SubnetID), "additionalHostnames": []any{Late("*.apps.example.com")},
	})})

	preview := s.Preview()
	assert.Len(t, preview.StepsOf(LoadBalancerType), 2)
	assert.Len(t, preview.StepsOf("hcloudx:index:DnsName"), 2)

	s.Up()
	assert.Equal(t, PointingTo(PoolNames, c.LoadBalancer("prod-ingress-fsn1"), c.LoadBalancer("prod-ingress-nbg1")), c.Records(zone))
	s.AssertSettled()
}

func TestAPoolKeepsItsSecretsAndItsMembersThroughARename(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	c.AddZone("wombat.example")
	s := c.NewStack()
	pool := c.Pool(Inputs{
		"hostname": sandbox.Secret("quokka.wombat.example"), "dnsZone": sandbox.Secret("wombat.example"),
		"additionalHostnames": sandbox.Secret([]string{"dingo.wombat.example"}), "name": sandbox.Secret("bilby"),
	})
	s.DeclareAll(Resources{"web": pool})
	up := s.Up("--skip-preview=false", "--diff")
	secrets := []string{"wombat", "quokka", "dingo", "bilby"}
	AssertNoneShown(t, "the output of up", up.Output, secrets)
	AssertNoneShown(t, "the state", s.RawState(), secrets)
	s.AssertSettled()

	s.DeclareAll(Resources{"edge": pool})
	s.AssertRefused("give it an alias")
	old := fmt.Sprintf("urn:pulumi:%s::%s::%s::web", sandbox.StackName, sandbox.ProjectName, pool.Type)
	s.DeclareAll(Resources{"edge": WithOptions(pool, Inputs{"aliases": []string{old}})})
	assert.Empty(t, c.WritesDuring(func() { s.Up() }))
	s.AssertSettled()
}

func TestAPoolThatDiedWhileWritingItsRecordsLeavesNoneBehind(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.DeclarePool(nil)
	s.UpKilledAfter(simulator.Fault{Method: http.MethodPost, Path: AnyRecord})
	require.NotEmpty(t, c.Records(zone))

	s.Destroy()

	assert.Empty(t, c.Contents())
}

func TestServersBootFromAPoolsOutputsWhileItWaitsToTakeAName(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 0))
	zone := c.AddZone("example.com")
	c.AddRecord(zone, "@", "A", "192.0.2.1")
	s := c.NewStack()
	s.DeclareAll(Resources{
		"web":    c.Pool(Inputs{"locations": []string{"fsn1"}, "overwriteDns": true}),
		"worker": c.BootingServer("worker", "worker", "${web.endpoint} ${web.privateIps.fsn1}"),
	})

	s.Up()

	lb := c.LoadBalancer("prod-ingress-fsn1")
	assert.Equal(t, "https://example.com 10.0.1.253", c.UserData(lb.Servers()[0]))
	assert.Equal(t, PointingTo(PoolNames, lb), c.Records(zone))
}

func TestADestroyTakesNoNameFromAPoolWithAProtectedMember(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.DeclarePool(nil)
	s.Up()
	before := c.Records(zone)
	c.Protect("prod-ingress-nbg1")

	assert.Empty(t, c.WritesDuring(func() { s.AssertFailed(s.TryDestroy(), "is protected against deletion") }))

	assert.Equal(t, before, c.Records(zone))
}
