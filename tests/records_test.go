package tests_test

import (
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests are about whose a record is, and what becomes of it.

func (c *cluster) recordSet(zone int64, name string, kind hcloud.ZoneRRSetType) *hcloud.ZoneRRSet {
	c.t.Helper()
	set, _, err := c.Client().Zone.GetRRSetByNameAndType(c.t.Context(), &hcloud.Zone{ID: zone}, name, kind)
	require.NoError(c.t, err)
	require.NotNil(c.t, set)
	return set
}

func TestTheUsersOwnRecordIsTakenOnlyWithConsent(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	own := ownRecord("www", "A", "${api.ipv4}", nil)
	s.declareAll(resources{"api": c.component(nil), "own": own})
	s.up()
	before := c.records(zone)
	additional := inputs{"additionalHostnames": []string{"www.example.com"}, "dnsZone": "example.com"}

	for _, all := range []resources{{"api": c.component(additional), "own": own}, {"api": c.component(hasWWW)}} {
		s.declareAll(all)
		s.refused(`the A record of www.example.com is held by hcloud.ZoneRrset "own" of this stack`, "retainOnDelete", "overwriteDns")
	}

	// With consent and then reverted, the record stays too.
	s.declareAll(resources{"api": c.component(merged(additional, inputs{"overwriteDns": true})), "own": own})
	s.up()
	s.declareAll(resources{"api": c.component(nil), "own": withOptions(own, inputs{"retainOnDelete": true})})
	s.up()
	assert.Equal(t, before, c.records(zone))

	s.declare(merged(hasWWW, inputs{"overwriteDns": true}))
	assert.Contains(t, warningsOf(s.up()), "[retain]")
	assert.Equal(t, pointingTo(www, c.loadBalancer(apiName)), c.records(zone))
}

func TestThePreviewNamesEachNameThatComesOrGoes(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	zone := c.AddZone("example.com")
	s := c.stack()
	declare := func(api, pool inputs) {
		s.declareAll(resources{"api": c.component(api), "web": c.pool(merged(pool, inputs{"locations": []string{"fsn1"}}))})
	}
	declare(named, nil)
	s.up()
	c.addRecord(zone, "mine", "A", c.loadBalancer(apiName).PublicNet.IPv4.IP)

	declare(inputs{"additionalHostnames": []string{"mine.example.com", "kube.apps.example.com"}, "dnsZone": "example.com"}, nil)
	assertWarnings(t, s.preview(),
		"api.example.com is no longer declared, so its records are deleted",
		"the A record of mine.example.com points here already, and is taken over",
		"kube.apps.example.com is answered by the wildcard *.apps.example.com today")
	s.up()

	declare(nil, inputs{"dnsZone": nil, "dnsTtl": nil})
	assertWarnings(t, s.preview(),
		"warning: example.com is no longer declared", "warning: *.apps.example.com is no longer declared", "kube.apps.example.com is no longer declared",
		"the A record of mine.example.com is no longer declared, and stays", "warning: mine.example.com is no longer declared")
	s.up()
	assert.Equal(t, []string{"mine A"}, slices.Collect(maps.Keys(c.records(zone))))
	s.settled()
}

func TestARecordThatIsImportedInTheRunThatDropsItsNameStays(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declare(merged(hasWWW, inputs{"publicInterface": false}))
	s.up()

	for _, options := range []inputs{{"import": "example.com/www/A"}, nil} {
		s.declareAll(resources{"api": c.component(inputs{"publicInterface": false}), "own": ownRecord("www", "A", "${api.privateIp}", options)})
		s.up("--skip-preview=false")
	}

	assert.Equal(t, map[string]string{"www A": "10.0.1.254"}, c.addressRecords(zone))
	c.assertNoRecordDeleted()
	s.settled("--refresh")
}

func TestARecordThatHasLostItsLabelFollowsTheLoadBalancerAndGoesWithIt(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declare(hasWWW)
	s.up()
	c.unlabelRecord(zone, "www", hcloud.ZoneRRSetTypeA)

	// The first try stops between the new load balancer and the records.
	s.declare(merged(hasWWW, inputs{"location": "nbg1"}))
	s.upRefusedAt(simulator.Fault{Path: anyNewService})
	s.up()

	assert.Equal(t, pointingTo(www, c.loadBalancer(apiName)), c.records(zone))
	assert.Empty(t, c.recordSet(zone, "www", hcloud.ZoneRRSetTypeA).Labels)
	c.assertNoRecordDeleted()
	s.destroy()
	assert.Empty(t, c.contents())
}

func TestADestroyNamesAProtectedRecordThatItLeaves(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declare(hasWWW)
	s.up()
	_, _, err := c.Client().Zone.ChangeRRSetProtection(t.Context(), c.recordSet(zone, "www", "A"), hcloud.ZoneRRSetChangeProtectionOpts{Change: new(true)})
	require.NoError(t, err)

	assertWarnings(t, s.destroy(), "the A record of www.example.com stays")

	assert.Equal(t, []string{"record www A: "}, c.contents())
}

func TestRecordsAndCertificatesGoOnceProtectionIsLiftedByHand(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	s.declare(merged(hasWWW, secured, inputs{"deleteProtection": true}))
	s.up()

	s.succeeded(s.Run(t.Context(), "state", "unprotect", "--yes", "--all"))
	_, _, err := c.Client().LoadBalancer.ChangeProtection(t.Context(), &hcloud.LoadBalancer{ID: c.loadBalancer(apiName).ID},
		hcloud.LoadBalancerChangeProtectionOpts{Delete: new(false)})
	require.NoError(t, err)
	s.destroy()

	assert.Empty(t, c.contents())
}

func TestOneComponentTakesTheNameThatAnotherGivesUpForANewOne(t *testing.T) {
	t.Parallel()
	c, zone := newNamedCluster(t)
	s := c.stack()
	s.declare(hasWWW)
	s.up()
	v := c.visitByName("https://www.example.com:6443")

	s.declareAll(resources{
		"api":   c.component(merged(hasWWW, inputs{"hostname": "old.example.com"})),
		"green": c.component(merged(hasWWW, inputs{"name": "green", "overwriteDns": true})),
	})
	s.up("--skip-preview=false")

	want := pointingTo(www, c.loadBalancer("green"))
	maps.Copy(want, pointingTo([]string{"old"}, c.loadBalancer(apiName)))
	assert.Equal(t, want, c.records(zone))
	c.assertNoRecordDeleted()
	assertNoneFailed(t, v)
}

func TestALoadBalancerWhoseNamePassesOnIsDeletedOneTTLLater(t *testing.T) {
	t.Parallel()
	for name, successor := range map[string]string{"a component becomes a pool of the same name": "web", "a pool replaces another": "green"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, zone := newNamedCluster(t, withNodes(0, 1))
			s := c.stack()
			old := c.pool(inputs{"locations": []string{"fsn1"}})
			if successor == "web" {
				old = c.component(merged(old.Properties, inputs{"locations": nil}))
			}
			s.declareAll(resources{"web": old})
			s.up()
			v := c.visitByName("http://example.com")

			s.declareAll(resources{successor: c.pool(inputs{"name": "green", "locations": []string{"nbg1"}, "overwriteDns": true})})
			s.up("--skip-preview=false")

			assert.Len(t, c.LoadBalancers(), 1)
			assert.Equal(t, pointingTo(poolNames, c.loadBalancer("green-nbg1")), c.records(zone))
			s.settled()
			assertNoneFailed(t, v)
		})
	}
}

func TestANameStaysWhileItsSuccessorCannotTakeIt(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declare(hasWWW)
	s.up()
	before := c.records(zone)

	c.setHealth("unhealthy", c.workers...)
	takes := inputs{"role": "ingress", "overwriteDns": true, "waitForHealthy": inputs{"timeout": "1s"}}
	s.declareAll(resources{"api": c.component(nil), "next": c.component(merged(hasWWW, takes))})
	s.failed(s.tryUp("--continue-on-error"), "www.example.com stays")
	assert.Equal(t, before, c.records(zone))

	c.setHealth("healthy", c.workers...)
	s.up()
	assert.Equal(t, pointingTo(www, c.loadBalancer(ingressName)), c.records(zone))
}

func TestAPoolThatWasRenamedWithNoAliasOwnsItsRecordsOnceItHasOne(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.stack()
	pool := c.pool(inputs{"locations": []string{"fsn1"}})
	s.declareAll(resources{"web": pool})
	s.up()
	s.declareAll(resources{"edge": pool})
	s.failed(s.tryUp(), "give it an alias")

	s.declareAll(resources{"edge": withOptions(pool, inputs{"aliases": []inputs{{"name": "web"}}})})
	assert.Empty(t, c.writesDuring(func() { s.up() }))

	s.declareAll(resources{"edge": c.pool(inputs{"locations": []string{"fsn1"}, "additionalHostnames": nil})})
	s.up()
	assert.Len(t, c.records(zone), 2, "it deletes only what it owns")
	s.destroy()
	assert.Empty(t, c.contents())
}

func TestAnAddressThatWasTakenOutByHandReturnsOnlyOnceItIsHealthy(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.stack()
	s.Setenv(healthTimeout, "1s")
	s.declarePool(nil)
	s.up()
	whole := c.records(zone)
	dead := []hcloud.ZoneRRSetRecord{{Value: c.loadBalancer("prod-ingress-nbg1").PublicNet.IPv4.IP}}
	_, _, err := c.Client().Zone.RemoveRRSetRecords(t.Context(), c.recordSet(zone, "@", "A"), hcloud.ZoneRRSetRemoveRecordsOpts{Records: dead})
	require.NoError(t, err)

	c.setHealth("unhealthy", c.workers...)
	assert.Empty(t, c.writesDuring(func() { s.failed(s.tryUp(), "example.com keeps its old addresses until", "in nbg1 is healthy") }))

	c.setHealth("healthy", c.workers...)
	s.up()
	assert.Equal(t, whole, c.records(zone))
}

func TestANameThatAKilledRunWroteGoesWhenItIsNoLongerDeclared(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declare(hasWWW)
	s.upKilledAfter(simulator.Fault{Method: http.MethodPost, Path: anyRecord})
	require.NotEmpty(t, c.records(zone))

	s.declare(nil)
	s.up()

	assert.Empty(t, c.records(zone))
}
