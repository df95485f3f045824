package dns

import (
	"net"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

const us, ours = "us", "us-dns"

var a, aaaa = spec.RecordSetsOf("www", "example.com")[0], spec.RecordSetsOf("www", "example.com")[1]

type sets = map[spec.Part]*hcloud.ZoneRRSet

func set(owner string, ttl int, values ...string) *hcloud.ZoneRRSet {
	s := &hcloud.ZoneRRSet{Labels: map[string]string{spec.OwnerLabel: owner}, TTL: &ttl}
	for _, value := range values {
		s.Records = append(s.Records, hcloud.ZoneRRSetRecord{Value: value})
	}
	return s
}

func TestOnlyTheSetsThatDifferAndMayBeWrittenAreChanged(t *testing.T) {
	right := set(ours, 60, "192.0.2.2", "192.0.2.1")
	for name, tc := range map[string]struct {
		live      sets
		overwrite bool
		lost      bool
		want      spec.Parts
	}{
		"missing":                 {want: spec.Parts{a}},
		"right, in another order": {live: sets{a: right}},
		"another TTL": {
			live: sets{a: set(ours, 300, "192.0.2.1", "192.0.2.2")}, want: spec.Parts{a},
		},
		"an address too few":       {live: sets{a: set(ours, 60, "192.0.2.1")}, want: spec.Parts{a}},
		"unlabelled, and right":    {live: sets{a: set("", 60, "192.0.2.1", "192.0.2.2")}},
		"unlabelled, and outdated": {live: sets{a: set("", 60, "192.0.2.1")}, want: spec.Parts{a}},
		"right, with another's label": {
			live: sets{a: set("them", 60, "192.0.2.1", "192.0.2.2")}, want: spec.Parts{a},
		},
		"right, with the label of format 2": {
			live: sets{a: set(us, 60, "192.0.2.1", "192.0.2.2")}, want: spec.Parts{a},
		},
		"lost":                      {live: sets{a: set("", 60, "192.0.2.99")}, lost: true},
		"ours, and not needed":      {live: sets{a: right, aaaa: set(ours, 60, "2001:db8::1")}, want: spec.Parts{aaaa}},
		"another's, and not needed": {live: sets{a: right, aaaa: set("", 60, "2001:db8::1")}},
		"the same, to overwrite": {
			live: sets{a: right, aaaa: set("", 60, "2001:db8::1")}, overwrite: true, want: spec.Parts{aaaa},
		},
	} {
		in := PublisherInputs{
			Names:     Names{input.Of(us), input.Of("example.com"), input.ListOf("www.example.com")},
			Addresses: input.ListOf("192.0.2.1", "192.0.2.2"), TTL: input.Of(60), Overwrite: input.Of(tc.overwrite),
		}
		if tc.lost {
			in.Lost = in.Names.Hostnames
		}
		var changed spec.Parts
		for _, c := range in.changes(tc.live) {
			changed = append(changed, c.part)
		}
		assert.Equal(t, tc.want, changed, name)
	}
}

func TestANameThatMayBeServingWaitsForTheLoadBalancersThatAreNewToIt(t *testing.T) {
	at := func(ip string) *hcloud.LoadBalancer {
		return &hcloud.LoadBalancer{
			PublicNet: hcloud.LoadBalancerPublicNet{IPv4: hcloud.LoadBalancerPublicNetIPv4{IP: net.ParseIP(ip)}},
		}
	}
	stays, joins, leaves := at("192.0.2.1"), at("192.0.2.2"), at("192.0.2.3")
	members := []*hcloud.LoadBalancer{stays, joins}
	for name, tc := range map[string]struct {
		live sets
		want []*hcloud.LoadBalancer
	}{
		"no records":                {},
		"ours, at a former address": {live: sets{a: set(ours, 60, "192.0.2.99")}},
		"ours, at a member":         {sets{a: set(ours, 60, "192.0.2.1")}, members[1:]},
		"ours, at one that leaves":  {sets{a: set(ours, 60, "192.0.2.3")}, members},
		"ours, and only the other type has all": {
			sets{a: set(ours, 60, "192.0.2.1", "192.0.2.2"), aaaa: set(ours, 60, "192.0.2.1")}, members[1:],
		},
		"another's": {sets{a: set("", 60, "192.0.2.99")}, members},
	} {
		in := PublisherInputs{Names: Names{Owner: input.Of(us)}}
		awaited, _ := in.awaited(aaaa, tc.live, members, []*hcloud.LoadBalancer{stays, joins, leaves})
		assert.Equal(t, tc.want, awaited, name)
	}
}
