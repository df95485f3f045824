package dns_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests pass a DNS name from one owner to another.

var www = []string{"www"}

func TestANamePassesToAnotherComponentAndBackInOneRunEach(t *testing.T) {
	t.Parallel()
	for name, order := range map[string]func(giver, taker sandbox.Resource) (sandbox.Resource, sandbox.Resource){
		"the old owner comes first": func(api, next sandbox.Resource) (sandbox.Resource, sandbox.Resource) {
			return api, DependingOn(next, "api")
		},
		"the new owner comes first": func(api, next sandbox.Resource) (sandbox.Resource, sandbox.Resource) {
			return DependingOn(api, "next"), next
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			zone := c.AddZone("example.com")
			s := c.NewStack()
			declare := func(api, next Inputs) {
				giver, taker := order(c.Component(api), c.Component(Merged(next, Inputs{"name": "next"})))
				s.DeclareAll(Resources{"api": giver, "next": taker})
			}
			takes := Merged(HasWWW, Inputs{"overwriteDns": true})
			declare(HasWWW, nil)
			s.Up()

			declare(nil, HasWWW)
			s.AssertRefused("hostname: www.example.com already has a record of type A", "Set overwriteDns")
			declare(HasWWW, takes)
			s.AssertFailed(s.TryPreview(), "remove it from the old one and set overwriteDns on the new one")

			declare(nil, takes)
			s.Up("--skip-preview=false")
			assert.Equal(t, PointingTo(www, c.LoadBalancer("next")), c.Records(zone))
			s.AssertSettled()
			s.AssertSettled("--refresh")

			declare(takes, nil)
			s.Up("--skip-preview=false", "--refresh")
			assert.Equal(t, PointingTo(www, c.LoadBalancer(APIName)), c.Records(zone))
			declare(HasWWW, nil)
			s.UpChangesNothing()
			c.AssertNoRecordDeleted()

			s.Destroy()
			assert.Empty(t, c.Contents())
		})
	}
}

func TestRevertingAHandoverDeletesNoRecord(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	takes := Merged(HasWWW, Inputs{"overwriteDns": true})
	s.Declare(HasWWW)
	s.Up()
	s.DeclareAll(Resources{"api": c.Component(nil), "next": c.Component(Merged(takes, Inputs{"name": "next", "dnsTtl": 60}))})
	s.Up()

	s.Declare(HasWWW)
	s.AssertFailed(s.TryUp(), "Set overwriteDns")
	assert.Equal(t, PointingTo(www, c.LoadBalancer("next")), c.Records(zone))

	c.SetHealthOf("unhealthy", c.ControlPlanes...)
	s.Declare(Merged(takes, Inputs{"waitForHealthy": Inputs{"timeout": "1s"}}))
	s.AssertFailed(s.TryUp("--continue-on-error"))
	assert.Equal(t, PointingTo(www, c.LoadBalancer("next")), c.Records(zone))

	c.SetHealthOf("healthy", c.ControlPlanes...)
	s.Up()
	assert.Equal(t, PointingTo(www, c.LoadBalancer(APIName)), c.Records(zone))
	assert.Len(t, c.LoadBalancers(), 1)
	c.AssertNoRecordDeleted()
}

func TestAChangeThatAProtectedRecordWouldStopIsRefused(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(HasWWW)
	s.Up()
	protect := func(on bool) {
		set := &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: "www", Type: hcloud.ZoneRRSetTypeA}
		_, _, err := c.Client().Zone.ChangeRRSetProtection(t.Context(), set, hcloud.ZoneRRSetChangeProtectionOpts{Change: &on})
		require.NoError(t, err)
	}
	protect(true)
	s.UpChangesNothing()

	s.Declare(Merged(HasWWW, Inputs{"location": "nbg1"}))
	s.AssertRefused("is protected against changes. Lift its protection")

	protect(false)
	s.Up()
	assert.Equal(t, PointingTo(www, c.LoadBalancer(APIName)), c.Records(zone))
}

func TestANamePassesToAnotherStack(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	giver, taker := c.NewStack(), c.NewStack()
	giver.Declare(HasWWW)
	giver.Up()
	old := c.Records(zone)

	c.SetHealthOf("unhealthy", c.ControlPlanes...)
	taking := Inputs{"name": "next", "overwriteDns": true, "adoptFrom": c.OwnerOf(APIName), "waitForHealthy": Inputs{"timeout": "1s"}}
	taker.Declare(Merged(HasWWW, taking))
	assert.Contains(t, WarningsOf(taker.Preview()), "is overwritten once the load balancer is healthy")
	taker.AssertFailed(taker.TryUp(), "www.example.com keeps its old addresses")
	assert.Equal(t, old, c.Records(zone))
	c.SetHealthOf("healthy", c.ControlPlanes...)
	taker.Up()

	assert.Empty(t, c.WritesDuring(func() {
		assert.Contains(t, WarningsOf(giver.Up("--refresh")), "has passed to another owner, so it is left alone")
	}))
	giver.Destroy()

	assert.Equal(t, PointingTo(www, c.LoadBalancer("next")), c.Records(zone))
	c.AssertNoRecordDeleted()
}

func TestACopyOfAProgramCannotTakeItsName(t *testing.T) {
	t.Parallel()
	single := func(c *Cluster, in Inputs) sandbox.Resource { return c.Component(Merged(HasWWW, in)) }
	pool := func(c *Cluster, in Inputs) sandbox.Resource {
		return c.Pool(Merged(HasWWW, Inputs{"role": "control-plane", "additionalHostnames": nil}, in))
	}
	for name, tc := range map[string]struct {
		component func(*Cluster, Inputs) sandbox.Resource
		// tookOver is true if the name had an A record before. A record that is taken over gets no label.
		tookOver bool
	}{
		"a name that it made":          {single, false},
		"a name that it took over":     {single, true},
		"a name that a pool took over": {pool, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, zone := NewNamedCluster(t)
			if tc.tookOver {
				c.AddRecord(zone, "www", "A", "192.0.2.1")
			}
			production, staging, third := c.NewStack(), c.NewStack(), c.NewStack()
			declare := func(s *Stack, name, adoptFrom string) {
				s.DeclareAll(Resources{"web": tc.component(c, Inputs{"name": name, "overwriteDns": true, "adoptFrom": adoptFrom})})
			}
			declare(production, "production", "")
			production.Up()
			records, v := c.Records(zone), c.VisitByName("https://www.example.com:6443")
			owner := c.LoadBalancers()[0].Labels["hcloudx/owner"]
			const refusal = "hostname: www.example.com belongs to a component of another stack"

			declare(staging, "staging", "")
			staging.AssertRefused(refusal, `adoptFrom to "`+owner+`"`)
			staging.Destroy()
			assert.Equal(t, records, c.Records(zone))

			declare(staging, "staging", " "+strings.ToUpper(owner))
			staging.Up("--skip-preview=false")
			assert.NotEqual(t, records, c.Records(zone))
			staging.UpChangesNothing()

			// The consent is spent, and overwriteDns does not take the name back either.
			declare(third, "third", owner)
			third.AssertRefused(refusal)
			production.AssertRefused(refusal)
			AssertNoneFailed(t, v)
		})
	}
}

func TestANamePassesToTheUsersOwnRecordsAndBack(t *testing.T) {
	t.Parallel()
	for name, names := range map[string]Inputs{
		"hostname":        HasWWW,
		"additional name": {"additionalHostnames": []string{"www.example.com"}, "dnsZone": "example.com"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			zone := c.AddZone("example.com")
			s := c.NewStack()
			s.Declare(names)
			s.Up()
			want := c.Records(zone)
			declare := func(api Inputs, options func(kind string) Inputs) {
				s.DeclareAll(Resources{
					"api":  c.Component(api),
					"a":    OwnRecord("www", "A", "${api.ipv4}", options("A")),
					"aaaa": OwnRecord("www", "AAAA", "${api.ipv6}", options("AAAA")),
				})
			}
			imported := func(kind string) Inputs { return Inputs{"import": "example.com/www/" + kind, "retainOnDelete": true} }

			declare(names, imported)
			s.Up("--skip-preview=false")
			assert.Empty(t, c.WritesDuring(func() { s.Up() }), "a run in between does not take the name back")
			declare(nil, func(string) Inputs { return nil })
			s.Up("--skip-preview=false")
			s.AssertSettled("--refresh")
			assert.Equal(t, want, c.Records(zone))

			declare(nil, func(string) Inputs { return Inputs{"retainOnDelete": true} })
			s.Up()
			s.Declare(Merged(names, Inputs{"overwriteDns": true}))
			s.Up("--skip-preview=false")
			s.AssertSettled("--refresh")
			assert.Equal(t, want, c.Records(zone))
			c.AssertNoRecordDeleted()

			s.Destroy()
			assert.Empty(t, c.Contents())
		})
	}
}

func TestARecordThatPointsAtAnAdoptedLoadBalancerIsTakenOverUnasked(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	c.AddLoadBalancer(simulator.LoadBalancer{Name: "old", Network: c.Network})
	old := c.LoadBalancer("old")
	c.AddRecord(zone, "www", "A", old.PublicNet.IPv4.IP)
	c.AddRecord(zone, "shared", "A", old.PublicNet.IPv4.IP, "192.0.2.1")
	c.SetHealthOf("unhealthy", c.ControlPlanes...) // The name points there already, so nothing waits.
	s := c.NewStack()

	s.Declare(Inputs{"adopt": "old", "hostname": "shared.example.com", "dnsZone": "example.com"})
	s.AssertRefused("shared.example.com already has a record of type A", "192.0.2.1")

	s.Declare(Merged(HasWWW, Inputs{"adopt": "old", "deleteProtection": false}))
	s.Up("--skip-preview=false")
	s.AssertSettled("--refresh")
	assert.Subset(t, c.Records(zone), PointingTo(www, old))
	c.AssertNoRecordDeleted()

	s.Destroy()
	assert.Equal(t, []string{"shared A"}, slices.Collect(maps.Keys(c.Records(zone))))
}

func TestHostnameAndAnAdditionalNameChangePlacesWithNoGap(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	for _, names := range [][2]string{{"a", "b"}, {"b", "a"}, {"a", "b"}} {
		s.Declare(Inputs{"hostname": names[0] + ".example.com", "additionalHostnames": []string{names[1] + ".example.com"}, "dnsZone": "example.com"})
		s.Up("--skip-preview=false")
		s.AssertSettled()
	}
	assert.Equal(t, PointingTo([]string{"a", "b"}, c.LoadBalancer(APIName)), c.Records(zone))
	c.AssertNoRecordDeleted()

	s.Declare(nil)
	s.Up()
	assert.Empty(t, c.Records(zone))
}

func unlabelRecord(c *Cluster, zone int64, name string, kind hcloud.ZoneRRSetType) {
	c.T.Helper()
	set := &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: name, Type: kind}
	_, _, err := c.Client().Zone.UpdateRRSet(c.T.Context(), set, hcloud.ZoneRRSetUpdateOpts{Labels: map[string]string{}})
	require.NoError(c.T, err)
}
