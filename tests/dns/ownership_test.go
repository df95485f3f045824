package dns_test

import (
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about whose a record is, and what becomes of it.

func recordSet(c *Cluster, zone int64, name string, kind hcloud.ZoneRRSetType) *hcloud.ZoneRRSet {
	c.T.Helper()
	set, _, err := c.Client().Zone.GetRRSetByNameAndType(c.T.Context(), &hcloud.Zone{ID: zone}, name, kind)
	require.NoError(c.T, err)
	require.NotNil(c.T, set)
	return set
}

func TestTheUsersOwnRecordIsTakenOnlyWithConsent(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	own := OwnRecord("www", "A", "${api.ipv4}", nil)
	s.DeclareAll(Resources{"api": c.Component(nil), "own": own})
	s.Up()
	before := c.Records(zone)
	additional := Inputs{"additionalHostnames": []string{"www.example.com"}, "dnsZone": "example.com"}

	s.DeclareAll(Resources{"api": c.Component(HasWWW)})
	s.AssertRefused(`the A record of www.example.com is held by hcloud.ZoneRrset "own" of this stack`,
		"retainOnDelete", "overwriteDns")

	// With consent and then reverted, the record stays too.
	s.DeclareAll(Resources{"api": c.Component(Merged(additional, Inputs{"overwriteDns": true})), "own": own})
	s.Up()
	s.DeclareAll(Resources{"api": c.Component(nil), "own": WithOptions(own, Inputs{"retainOnDelete": true})})
	s.Up()
	assert.Equal(t, before, c.Records(zone))

	s.Declare(Merged(HasWWW, Inputs{"overwriteDns": true}))
	assert.Contains(t, WarningsOf(s.Up()), "[retain]")
	assert.Equal(t, PointingTo(www, c.LoadBalancer(APIName)), c.Records(zone))
}

func TestThePreviewNamesEachNameThatComesOrGoes(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	zone := c.AddZone("example.com")
	s := c.NewStack()
	declare := func(api, pool Inputs) {
		s.DeclareAll(Resources{"api": c.Component(api), "web": c.Pool(Merged(pool, Inputs{"locations": []string{"fsn1"}}))})
	}
	declare(Named, nil)
	s.Up()
	c.AddRecord(zone, "mine", "A", c.LoadBalancer(APIName).PublicNet.IPv4.IP)

	declare(Inputs{"additionalHostnames": []string{"mine.example.com", "kube.apps.example.com"}, "dnsZone": "example.com"}, nil)
	AssertWarnings(t, s.Preview(),
		"api.example.com is no longer declared, so its records are deleted",
		"the A record of mine.example.com points here already, and is taken over",
		"kube.apps.example.com is answered by the wildcard *.apps.example.com today")
	s.Up()

	declare(nil, Inputs{"dnsZone": nil, "dnsTtl": nil})
	AssertWarnings(t, s.Preview(),
		"example.com is no longer declared", "*.apps.example.com is no longer declared", "kube.apps.example.com is no longer declared",
		"the A record of mine.example.com is no longer declared, and stays", "mine.example.com is no longer declared")
	s.Up()
	assert.Equal(t, []string{"mine A"}, slices.Collect(maps.Keys(c.Records(zone))))
	s.AssertSettled()
}

func TestARecordThatIsImportedInTheRunThatDropsItsNameStays(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(Merged(HasWWW, Inputs{"publicInterface": false}))
	s.Up()

	for _, options := range []Inputs{{"import": "example.com/www/A"}, nil} {
		s.DeclareAll(Resources{"api": c.Component(Inputs{"publicInterface": false}), "own": OwnRecord("www", "A", "${api.privateIp}", options)})
		s.Up("--skip-preview=false")
	}

	assert.Equal(t, map[string]string{"www A": "10.0.1.254"}, c.AddressRecords(zone))
	c.AssertNoRecordDeleted()
	s.AssertSettled("--refresh")
}

func TestARecordThatHasLostItsLabelFollowsTheLoadBalancerAndGoesWithIt(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(HasWWW)
	s.Up()
	unlabelRecord(c, zone, "www", hcloud.ZoneRRSetTypeA)

	// The first try stops between the new load balancer and the records.
	s.Declare(Merged(HasWWW, Inputs{"location": "nbg1"}))
	s.UpRefusedAt(simulator.Fault{Path: AnyNewService})
	s.Up()

	assert.Equal(t, PointingTo(www, c.LoadBalancer(APIName)), c.Records(zone))
	assert.Empty(t, recordSet(c, zone, "www", hcloud.ZoneRRSetTypeA).Labels)
	c.AssertNoRecordDeleted()
	s.Destroy()
	assert.Empty(t, c.Contents())
}

func TestADestroyNamesAProtectedRecordThatItLeaves(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(HasWWW)
	s.Up()
	_, _, err := c.Client().Zone.ChangeRRSetProtection(t.Context(), recordSet(c, zone, "www", "A"), hcloud.ZoneRRSetChangeProtectionOpts{Change: new(true)})
	require.NoError(t, err)

	AssertWarnings(t, s.Destroy(), "the A record of www.example.com stays")

	assert.Equal(t, []string{"record www A: "}, c.Contents())
}

func TestRecordsAndCertificatesGoOnceProtectionIsLiftedByHand(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(Merged(HasWWW, Secured, Inputs{"deleteProtection": true}))
	s.Up()

	s.Succeeded(s.Run(t.Context(), "state", "unprotect", "--yes", "--all"))
	_, _, err := c.Client().LoadBalancer.ChangeProtection(t.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancer(APIName).ID},
		hcloud.LoadBalancerChangeProtectionOpts{Delete: new(false)})
	require.NoError(t, err)
	s.Destroy()

	assert.Empty(t, c.Contents())
}

func TestOneComponentTakesTheNameThatAnotherGivesUpForANewOne(t *testing.T) {
	t.Parallel()
	c, zone := NewNamedCluster(t)
	s := c.NewStack()
	s.Declare(HasWWW)
	s.Up()
	v := c.VisitByName("https://www.example.com:6443")

	s.DeclareAll(Resources{
		"api":   c.Component(Merged(HasWWW, Inputs{"hostname": "old.example.com"})),
		"green": c.Component(Merged(HasWWW, Inputs{"name": "green", "overwriteDns": true})),
	})
	s.Up("--skip-preview=false")

	want := PointingTo(www, c.LoadBalancer("green"))
	maps.Copy(want, PointingTo([]string{"old"}, c.LoadBalancer(APIName)))
	assert.Equal(t, want, c.Records(zone))
	c.AssertNoRecordDeleted()
	AssertNoneFailed(t, v)
}

func TestALoadBalancerWhoseNamePassesOnIsDeletedOneTTLLater(t *testing.T) {
	t.Parallel()
	for name, successor := range map[string]string{"a component becomes a pool of the same name": "web", "a pool replaces another": "green"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, zone := NewNamedCluster(t, WithNodes(0, 1))
			s := c.NewStack()
			old := c.Pool(Inputs{"locations": []string{"fsn1"}})
			if successor == "web" {
				old = c.Component(Merged(old.Properties, Inputs{"locations": nil}))
			}
			s.DeclareAll(Resources{"web": old})
			s.Up()
			v := c.VisitByName("http://example.com")

			s.DeclareAll(Resources{successor: c.Pool(Inputs{"name": "green", "locations": []string{"nbg1"}, "overwriteDns": true})})
			s.Up("--skip-preview=false")

			assert.Len(t, c.LoadBalancers(), 1)
			assert.Equal(t, PointingTo(PoolNames, c.LoadBalancer("green-nbg1")), c.Records(zone))
			s.AssertSettled()
			AssertNoneFailed(t, v)
		})
	}
}

func TestANameStaysWhileItsSuccessorCannotTakeIt(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(HasWWW)
	s.Up()
	before := c.Records(zone)

	c.SetHealthOf("unhealthy", c.Workers...)
	takes := Inputs{"role": "ingress", "overwriteDns": true, "waitForHealthy": Inputs{"timeout": "1s"}}
	s.DeclareAll(Resources{"api": c.Component(nil), "next": c.Component(Merged(HasWWW, takes))})
	s.AssertFailed(s.TryUp("--continue-on-error"), "www.example.com stays")
	assert.Equal(t, before, c.Records(zone))

	c.SetHealthOf("healthy", c.Workers...)
	s.Up()
	assert.Equal(t, PointingTo(www, c.LoadBalancer(IngressName)), c.Records(zone))
}

func TestAPoolThatWasRenamedWithNoAliasOwnsItsRecordsOnceItHasOne(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.NewStack()
	pool := c.Pool(Inputs{"locations": []string{"fsn1"}})
	s.DeclareAll(Resources{"web": pool})
	s.Up()
	s.DeclareAll(Resources{"edge": pool})
	s.AssertFailed(s.TryUp(), "give it an alias")

	s.DeclareAll(Resources{"edge": WithOptions(pool, Inputs{"aliases": []Inputs{{"name": "web"}}})})
	assert.Empty(t, c.WritesDuring(func() { s.Up() }))

	s.DeclareAll(Resources{"edge": c.Pool(Inputs{"locations": []string{"fsn1"}, "additionalHostnames": nil})})
	s.Up()
	assert.Len(t, c.Records(zone), 2, "it deletes only what it owns")
	s.Destroy()
	assert.Empty(t, c.Contents())
}

func TestAnAddressThatWasTakenOutByHandReturnsOnlyOnceItIsHealthy(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.Setenv(HealthTimeout, "1s")
	s.DeclarePool(nil)
	s.Up()
	whole := c.Records(zone)
	dead := []hcloud.ZoneRRSetRecord{{Value: c.LoadBalancer("prod-ingress-nbg1").PublicNet.IPv4.IP}}
	_, _, err := c.Client().Zone.RemoveRRSetRecords(t.Context(), recordSet(c, zone, "@", "A"), hcloud.ZoneRRSetRemoveRecordsOpts{Records: dead})
	require.NoError(t, err)

	c.SetHealthOf("unhealthy", c.Workers...)
	assert.Empty(t, c.WritesDuring(func() { s.AssertFailed(s.TryUp(), "example.com keeps its old addresses until", "in nbg1 is healthy") }))

	c.SetHealthOf("healthy", c.Workers...)
	s.Up()
	assert.Equal(t, whole, c.Records(zone))
}

func TestANameThatAKilledRunWroteGoesWhenItIsNoLongerDeclared(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(HasWWW)
	s.UpKilledAfter(simulator.Fault{Method: http.MethodPost, Path: AnyRecord})
	require.NotEmpty(t, c.Records(zone))

	s.Declare(nil)
	s.Up()

	assert.Empty(t, c.Records(zone))
}

func TestANameThatTheUsersRecordHoldsWithOurLabelIsNotDropped(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s, private := c.NewStack(), Inputs{"publicInterface": false}
	named := c.Component(Merged(HasWWW, private))
	s.DeclareAll(Resources{"api": named})
	s.Up()
	own := func(labels, options Inputs) sandbox.Resource {
		record := OwnRecord("www", "A", "10.0.1.254", options)
		record.Properties["labels"] = labels
		return record
	}
	live := Inputs{"hcloudx/owner": c.OwnerOf(APIName) + "-dns"}
	s.DeclareAll(Resources{"api": named, "own": own(live, Inputs{"import": "example.com/www/A"})})
	s.Up()

	s.DeclareAll(Resources{"api": c.Component(private), "own": own(live, nil)})
	s.AssertRefused("and would be deleted, though", `hcloud.ZoneRrset "own"`)

	for _, api := range []sandbox.Resource{named, c.Component(private)} {
		s.DeclareAll(Resources{"api": api, "own": own(Inputs{"team": "web"}, nil)})
		s.Up()
	}
	assert.Equal(t, map[string]string{"www A": "10.0.1.254"}, c.AddressRecords(zone))
	c.AssertNoRecordDeleted()
}

func TestARecordThatKeepsOurLabelFollowsThoughTheNamesOtherHasPassedOn(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(HasWWW)
	s.Up()
	_, _, err := c.Client().Zone.DeleteRRSet(t.Context(), &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: "www", Type: hcloud.ZoneRRSetTypeA})
	require.NoError(t, err)
	c.AddRecord(zone, "www", hcloud.ZoneRRSetTypeA, "192.0.2.1")

	s.Declare(Merged(HasWWW, Inputs{"location": "nbg1"}))
	s.Up()

	assert.Equal(t, map[string]string{"www A": "192.0.2.1", "www AAAA": c.LoadBalancer(APIName).PublicNet.IPv6.IP}, c.AddressRecords(zone))
}

func TestADestroyLeavesNoRecordPointingAtALoadBalancerThatWasDeletedByHand(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	c.AddRecord(zone, "www", hcloud.ZoneRRSetTypeA, "192.0.2.1")
	s := c.NewStack()
	s.Declare(Merged(HasWWW, Inputs{"overwriteDns": true}))
	s.Up()
	c.DeleteAtConsole(c.LoadBalancer(APIName))

	s.Destroy()

	assert.Empty(t, c.Records(zone))
}
