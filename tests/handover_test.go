package tests_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests pass a DNS name from one owner to another.

var (
	www    = []string{"www"}
	hasWWW = inputs{"hostname": "www.example.com", "dnsZone": "example.com"}
)

func merged(all ...inputs) inputs {
	in := inputs{}
	for _, more := range all {
		maps.Copy(in, more)
	}
	return in
}

// assertNoRecordDeleted covers all that has happened in the project.
func (c *cluster) assertNoRecordDeleted() {
	c.t.Helper()
	for _, r := range c.Writes() {
		assert.False(c.t, r.Method == http.MethodDelete && strings.HasPrefix(r.Path, "/zones/"), "%s %s", r.Method, r.Path)
	}
}

func ownRecord(name, kind, value string, options inputs) sandbox.Resource {
	return sandbox.Resource{
		Type:       "hcloud:index/zoneRrset:ZoneRrset",
		Properties: inputs{"zone": "example.com", "name": name, "type": kind, "ttl": 300, "records": []inputs{{"value": value}}},
		Options:    options,
	}
}

func TestANamePassesToAnotherComponentAndBackInOneRunEach(t *testing.T) {
	t.Parallel()
	for name, order := range map[string]func(giver, taker sandbox.Resource) (sandbox.Resource, sandbox.Resource){
		"the old owner comes first": func(api, next sandbox.Resource) (sandbox.Resource, sandbox.Resource) {
			return api, dependingOn(next, "api")
		},
		"the new owner comes first": func(api, next sandbox.Resource) (sandbox.Resource, sandbox.Resource) {
			return dependingOn(api, "next"), next
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			zone := c.AddZone("example.com")
			s := c.stack()
			declare := func(api, next inputs) {
				giver, taker := order(c.component(api), c.component(merged(next, inputs{"name": "next"})))
				s.declareAll(resources{"api": giver, "next": taker})
			}
			takes := merged(hasWWW, inputs{"overwriteDns": true})
			declare(hasWWW, nil)
			s.up()

			declare(nil, hasWWW)
			s.refused("hostname: www.example.com already has a record of type A", "Set overwriteDns")
			declare(hasWWW, takes)
			s.failed(s.tryPreview(), "remove it from the old one and set overwriteDns on the new one")

			declare(nil, takes)
			s.up("--skip-preview=false")
			assert.Equal(t, pointingTo(www, c.loadBalancer("next")), c.records(zone))
			s.settled()
			s.settled("--refresh")

			declare(takes, nil)
			s.up("--skip-preview=false", "--refresh")
			assert.Equal(t, pointingTo(www, c.loadBalancer(apiName)), c.records(zone))
			declare(hasWWW, nil)
			s.upChangesNothing()
			c.assertNoRecordDeleted()

			s.destroy()
			assert.Empty(t, c.contents())
		})
	}
}

func TestRevertingAHandoverDeletesNoRecord(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	takes := merged(hasWWW, inputs{"overwriteDns": true})
	s.declare(hasWWW)
	s.up()
	s.declareAll(resources{"api": c.component(nil), "next": c.component(merged(takes, inputs{"name": "next", "dnsTtl": 60}))})
	s.up()

	s.declare(hasWWW)
	s.failed(s.tryUp(), "Set overwriteDns")
	assert.Equal(t, pointingTo(www, c.loadBalancer("next")), c.records(zone))

	c.setHealth("unhealthy", c.controlPlanes...)
	s.declare(merged(takes, inputs{"waitForHealthy": inputs{"timeout": "1s"}}))
	s.failed(s.tryUp("--continue-on-error"))
	assert.Equal(t, pointingTo(www, c.loadBalancer("next")), c.records(zone))

	c.setHealth("healthy", c.controlPlanes...)
	s.up()
	assert.Equal(t, pointingTo(www, c.loadBalancer(apiName)), c.records(zone))
	assert.Len(t, c.LoadBalancers(), 1)
	c.assertNoRecordDeleted()
}

func TestAChangeThatAProtectedRecordWouldStopIsRefused(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declare(hasWWW)
	s.up()
	protect := func(on bool) {
		set := &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: "www", Type: hcloud.ZoneRRSetTypeA}
		_, _, err := c.Client().Zone.ChangeRRSetProtection(t.Context(), set, hcloud.ZoneRRSetChangeProtectionOpts{Change: &on})
		require.NoError(t, err)
	}
	protect(true)
	s.upChangesNothing()

	for _, change := range []inputs{{"dnsTtl": 60}, {"location": "nbg1"}} {
		s.declare(merged(hasWWW, change))
		s.refused("is protected against changes. Lift its protection")
	}

	protect(false)
	s.up()
	assert.Equal(t, pointingTo(www, c.loadBalancer(apiName)), c.records(zone))
}

func TestANamePassesToAnotherStack(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	giver, taker := c.stack(), c.stack()
	giver.declare(hasWWW)
	giver.up()
	old := c.records(zone)

	c.setHealth("unhealthy", c.controlPlanes...)
	taker.declare(merged(hasWWW, inputs{"name": "next", "overwriteDns": true, "waitForHealthy": inputs{"timeout": "1s"}}))
	assert.Contains(t, warningsOf(taker.preview()), "is overwritten once the load balancer is healthy")
	taker.failed(taker.tryUp(), "www.example.com keeps its old addresses")
	assert.Equal(t, old, c.records(zone))
	c.setHealth("healthy", c.controlPlanes...)
	taker.up()

	assert.Empty(t, c.writesDuring(func() {
		assert.Contains(t, warningsOf(giver.up("--refresh")), "has passed to another owner, so it is left alone")
	}))
	giver.destroy()

	assert.Equal(t, pointingTo(www, c.loadBalancer("next")), c.records(zone))
	c.assertNoRecordDeleted()
}

func TestANamePassesToTheUsersOwnRecordsAndBack(t *testing.T) {
	t.Parallel()
	for name, names := range map[string]inputs{
		"hostname":        hasWWW,
		"additional name": {"additionalHostnames": []string{"www.example.com"}, "dnsZone": "example.com"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			zone := c.AddZone("example.com")
			s := c.stack()
			s.declare(names)
			s.up()
			want := c.records(zone)
			declare := func(api inputs, options func(kind string) inputs) {
				s.declareAll(resources{
					"api":  c.component(api),
					"a":    ownRecord("www", "A", "${api.ipv4}", options("A")),
					"aaaa": ownRecord("www", "AAAA", "${api.ipv6}", options("AAAA")),
				})
			}
			imported := func(kind string) inputs { return inputs{"import": "example.com/www/" + kind, "retainOnDelete": true} }

			declare(names, imported)
			s.up("--skip-preview=false")
			assert.Empty(t, c.writesDuring(func() { s.up() }), "a run in between does not take the name back")
			declare(nil, func(string) inputs { return nil })
			s.up("--skip-preview=false")
			s.settled("--refresh")
			assert.Equal(t, want, c.records(zone))

			declare(nil, func(string) inputs { return inputs{"retainOnDelete": true} })
			s.up()
			s.declare(merged(names, inputs{"overwriteDns": true}))
			s.up("--skip-preview=false")
			s.settled("--refresh")
			assert.Equal(t, want, c.records(zone))
			c.assertNoRecordDeleted()

			s.destroy()
			assert.Empty(t, c.contents())
		})
	}
}

func TestARecordThatPointsAtAnAdoptedLoadBalancerIsTakenOverUnasked(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	c.AddLoadBalancer(simulator.LoadBalancer{Name: "old", Network: c.network})
	old := c.loadBalancer("old")
	c.addRecord(zone, "www", "A", old.PublicNet.IPv4.IP)
	c.addRecord(zone, "shared", "A", old.PublicNet.IPv4.IP, "192.0.2.1")
	c.setHealth("unhealthy", c.controlPlanes...) // The name points there already, so nothing waits.
	s := c.stack()

	s.declare(inputs{"adopt": "old", "hostname": "shared.example.com", "dnsZone": "example.com"})
	s.refused("shared.example.com already has a record of type A", "192.0.2.1")

	s.declare(merged(hasWWW, inputs{"adopt": "old"}))
	s.up("--skip-preview=false")
	s.settled("--refresh")
	assert.Subset(t, c.records(zone), pointingTo(www, old))
	c.assertNoRecordDeleted()

	s.destroy()
	assert.Equal(t, []string{"shared A"}, slices.Collect(maps.Keys(c.records(zone))))
}

func TestHostnameAndAnAdditionalNameChangePlacesWithNoGap(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	for _, names := range [][2]string{{"a", "b"}, {"b", "a"}, {"a", "b"}} {
		s.declare(inputs{"hostname": names[0] + ".example.com", "additionalHostnames": []string{names[1] + ".example.com"}, "dnsZone": "example.com"})
		s.up("--skip-preview=false")
		s.settled()
	}
	assert.Equal(t, pointingTo([]string{"a", "b"}, c.loadBalancer(apiName)), c.records(zone))
	c.assertNoRecordDeleted()

	s.declare(nil)
	s.up()
	assert.Empty(t, c.records(zone))
}

func TestAStackOfTheFirstReleasePassesANameOnInItsFirstRun(t *testing.T) {
	t.Parallel()
	next := inputs{"clusterName": clusterName, "name": "next", "hostname": "internal.example.com", "dnsZone": "example.com", "overwriteDns": true}
	for name, take := range map[string]func(*stack, sandbox.Program){
		"to a component of its own": func(_ *stack, program sandbox.Program) {
			program.Resources["next"] = dependingOn(sandbox.Resource{Type: sandbox.ComponentType, Properties: next}, "internal")
		},
		"to a component that takes its place": func(_ *stack, program sandbox.Program) {
			program.Resources["next"] = sandbox.Resource{Type: sandbox.ComponentType, Properties: next}
			delete(program.Resources, "internal")
		},
		"to another stack": func(s *stack, _ sandbox.Program) {
			taker := s.cluster.stack()
			taker.declareAll(resources{"next": {Type: sandbox.ComponentType, Properties: next}})
			taker.up()
		},
		"to the user's own record": func(s *stack, program sandbox.Program) {
			program.Resources["own"] = ownRecord("internal", "A", "10.0.1.200", inputs{"import": "example.com/internal/A"})
			s.program(program)
			s.up()
			program.Resources["own"] = withOptions(program.Resources["own"], nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, program := restoreFirstRelease(t)
			take(s, program)
			delete(program.Resources["internal"].Properties, "dnsZone") // It may be gone already.
			s.program(program)

			s.up("--skip-preview=false")

			s.settled()
			delete(program.Resources, "internal")
			if _, declared := program.Resources["next"]; declared {
				program.Resources["next"] = withOptions(program.Resources["next"], nil)
			}
			s.program(program)
			s.up()
			s.cluster.assertNoRecordDeleted()
		})
	}
}

func (c *cluster) unlabelRecord(zone int64, name string, kind hcloud.ZoneRRSetType) {
	c.t.Helper()
	set := &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: name, Type: kind}
	_, _, err := c.Client().Zone.UpdateRRSet(c.t.Context(), set, hcloud.ZoneRRSetUpdateOpts{Labels: map[string]string{}})
	require.NoError(c.t, err)
}
