package tests_test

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
)

// poolNames are those of [cluster.pool], within their zone.
var poolNames = []string{"@", "*.apps"}

// pool returns an ingress pool in fsn1 and nbg1, with the shortest TTL that Hetzner allows.
func (c *cluster) pool(in inputs) sandbox.Resource {
	properties := inputs{
		"role": "ingress", "locations": []string{"fsn1", "nbg1"},
		"hostname": "example.com", "additionalHostnames": []string{"*.apps.example.com"}, "dnsZone": "example.com", "dnsTtl": 60,
	}
	maps.Copy(properties, in)
	pool := c.component(properties)
	pool.Type += "Pool"
	return pool
}

// declarePool makes the program one pool, "web", and exports its outputs.
func (s *stack) declarePool(in inputs) {
	s.t.Helper()
	outputs := map[string]any{}
	for _, name := range []string{"endpoint", "certSans", "loadBalancerIds", "ipv4s", "ipv6s", "privateIps"} {
		outputs[name] = "${web." + name + "}"
	}
	s.program(sandbox.Program{Resources: resources{"web": s.cluster.pool(in)}, Outputs: outputs})
}

func TestAPoolServesItsNamesFromEveryLocation(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 2))
	zone := c.AddZone("example.com")
	c.setHealth("unhealthy", c.workers...) // Names without records do not wait.
	s := c.stack()
	s.declarePool(inputs{"locations": []string{" NBG1", "fsn1", "nbg1"}})

	preview := s.preview()
	assert.Len(t, preview.StepsOf(loadBalancerType), 2)
	assert.Empty(t, preview.Messages("warning"))
	s.up()

	fsn1, nbg1 := c.loadBalancer("prod-ingress-fsn1"), c.loadBalancer("prod-ingress-nbg1")
	assert.Equal(t, "nbg1", nbg1.Location.Name)
	assert.Equal(t, c.workers, nbg1.servers())
	assert.Equal(t, pointingTo(poolNames, fsn1, nbg1), c.records(zone))
	s.assertOutputs(map[string]any{
		"endpoint":        "https://example.com",
		"loadBalancerIds": inputs{"fsn1": idText(fsn1.ID), "nbg1": idText(nbg1.ID)},
		"ipv4s":           inputs{"fsn1": fsn1.PublicNet.IPv4.IP, "nbg1": nbg1.PublicNet.IPv4.IP},
		"ipv6s":           inputs{"fsn1": fsn1.PublicNet.IPv6.IP, "nbg1": nbg1.PublicNet.IPv6.IP},
		"privateIps":      inputs{"fsn1": "10.0.1.253", "nbg1": "10.0.1.252"},
		"certSans": []any{
			"example.com", "*.apps.example.com",
			fsn1.PublicNet.IPv4.IP, fsn1.PublicNet.IPv6.IP, "10.0.1.253", nbg1.PublicNet.IPv4.IP, nbg1.PublicNet.IPv6.IP, "10.0.1.252",
		},
	})
	s.declarePool(inputs{"dnsZone": idText(zone)})
	s.upChangesNothing("--refresh")

	s.declarePool(inputs{"publicInterface": false, "dnsTtl": 86400})
	s.up()
	private := []string{"10.0.1.252", "10.0.1.253"}
	assert.Equal(t, map[string][]string{"@ A": private, "*.apps A": private}, c.records(zone))

	// A destroy that waited for this TTL would outlast the test's own limit.
	effects := c.effectsOf(func() { s.destroy() })
	assert.Equal(t, []string{"DELETE zones", "DELETE zones", "DELETE load_balancers", "DELETE load_balancers"}, effects)
	assert.Empty(t, c.contents())
}

func TestANewLocationJoinsANameOnlyOnceItIsHealthy(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declarePool(inputs{"locations": []string{"nbg1"}})
	s.up()
	nbg1 := c.loadBalancer("prod-ingress-nbg1")
	c.setHealth("unhealthy", c.workers...)
	s.declarePool(inputs{"additionalHostnames": []string{"*.apps.example.com", "new.example.com"}, "waitForHealthy": inputs{"timeout": "1s"}})

	s.failed(s.tryUp(), "keeps its old addresses until load balancer", "in fsn1 is healthy", `server "worker-1"`)

	fsn1 := c.loadBalancer("prod-ingress-fsn1")
	want := pointingTo(poolNames, nbg1)
	maps.Copy(want, pointingTo([]string{"new"}, fsn1, nbg1))
	assert.Equal(t, want, c.records(zone))

	c.setHealth("healthy", c.workers...)
	s.up()
	assert.Equal(t, pointingTo(append([]string{"new"}, poolNames...), fsn1, nbg1), c.records(zone))
	s.settled()
}

func TestAPoolIsCheckedAsAWholeBeforeAnythingIsMade(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSubnets("10.0.1.0/29"), withNodes(0, 5))
	zone := c.AddZone("example.com")
	c.addRecord(zone, "taken", "A", "192.0.2.1")
	s := c.stack()
	for _, tc := range []struct {
		in   inputs
		want []string
	}{
		{inputs{"locations": []string{}}, []string{"locations: is empty"}},
		{inputs{"locations": []string{"fsn1", "ash", "mars"}}, []string{"locations[1]: ash is in network zone us-east", `locations[2]: "mars" is not`}},
		{nil, []string{"subnetId: subnet 10.0.1.0/29 is full"}},
		{inputs{"locations": []string{"fsn1"}, "hostname": "taken.example.com"}, []string{"hostname: taken.example.com already has a record"}},
	} {
		s.declarePool(tc.in)
		s.refused(tc.want...)
	}

	s.declarePool(inputs{"type": "lb99", "locations": []string{"fsn1", "mars"}, "additionalHostnames": []string{"example.org"}})
	preview := s.tryPreview()
	s.failed(preview, `locations[1]: "mars"`, "additionalHostnames[0]: example.org lies outside")
	assert.NotContains(t, preview.Output, "location: ")
	assert.Equal(t, 1, strings.Count(preview.Messages("error")[0], `"lb99" is not`), "members share a problem")
}

func TestAPoolsPreviewListsItsChildrenWhileValuesAreUnknown(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declareAll(resources{"upstream": upstream, "web": c.pool(inputs{
		"locations": []any{"fsn1", late("nbg1")}, "subnetId": late(c.subnetID), "additionalHostnames": []any{late("*.apps.example.com")},
	})})

	preview := s.preview()
	assert.Len(t, preview.StepsOf(loadBalancerType), 2)
	assert.Len(t, preview.StepsOf("hcloudx:index:DnsName"), 2)

	s.up()
	assert.Equal(t, pointingTo(poolNames, c.loadBalancer("prod-ingress-fsn1"), c.loadBalancer("prod-ingress-nbg1")), c.records(zone))
	s.settled()
}

func TestAPoolKeepsItsSecretsAndItsMembersThroughARename(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 1))
	c.AddZone("wombat.example")
	s := c.stack()
	pool := c.pool(inputs{
		"hostname": sandbox.Secret("quokka.wombat.example"), "dnsZone": sandbox.Secret("wombat.example"),
		"additionalHostnames": sandbox.Secret([]string{"dingo.wombat.example"}), "name": sandbox.Secret("bilby"),
	})
	s.declareAll(resources{"web": pool})
	up := s.up("--skip-preview=false", "--diff")
	secrets := []string{"wombat", "quokka", "dingo", "bilby"}
	assertNoneShown(t, "the output of up", up.Output, secrets)
	assertNoneShown(t, "the state", s.rawState(), secrets)
	s.settled()

	s.declareAll(resources{"edge": pool})
	s.refused("give it an alias")
	old := fmt.Sprintf("urn:pulumi:%s::%s::%s::web", sandbox.StackName, sandbox.ProjectName, pool.Type)
	s.declareAll(resources{"edge": withOptions(pool, inputs{"aliases": []string{old}})})
	assert.Empty(t, c.writesDuring(func() { s.up() }))
	s.settled()
}

func TestAPoolThatDiedWhileWritingItsRecordsLeavesNoneBehind(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declarePool(nil)
	s.upKilledAfter(simulator.Fault{Method: http.MethodPost, Path: anyRecord})
	require.NotEmpty(t, c.records(zone))

	s.destroy()

	assert.Empty(t, c.contents())
}

func TestServersBootFromAPoolsOutputsWhileItWaitsToTakeAName(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 0))
	zone := c.AddZone("example.com")
	c.addRecord(zone, "@", "A", "192.0.2.1")
	s := c.stack()
	s.declareAll(resources{
		"web":    c.pool(inputs{"locations": []string{"fsn1"}, "overwriteDns": true}),
		"worker": c.bootingServer("worker", "worker", "${web.endpoint} ${web.privateIps.fsn1}"),
	})

	s.up()

	lb := c.loadBalancer("prod-ingress-fsn1")
	assert.Equal(t, "https://example.com 10.0.1.253", c.UserData(lb.servers()[0]))
	assert.Equal(t, pointingTo(poolNames, lb), c.records(zone))
}

func TestADestroyTakesNoNameFromAPoolWithAProtectedMember(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declarePool(nil)
	s.up()
	before := c.records(zone)
	c.protect("prod-ingress-nbg1")

	assert.Empty(t, c.writesDuring(func() { s.failed(s.tryDestroy(), "is protected against deletion") }))

	assert.Equal(t, before, c.records(zone))
}
