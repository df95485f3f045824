package dns

import (
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Foreign reports whether set exists, and is none of the component's.
func Foreign(set *hcloud.ZoneRRSet, owner string) bool {
	return set != nil && !spec.Owns(owner, set.Labels) && !spec.Owns(spec.Publisher(owner), set.Labels)
}

// PointsOnlyTo reports whether set has no value but those among addresses.
func PointsOnlyTo(set *hcloud.ZoneRRSet, addresses []string) bool {
	return !slices.ContainsFunc(cloud.AddressesIn(set), func(address string) bool { return !slices.Contains(addresses, address) })
}

// A change is a record set that has to be written.
type change struct {
	part spec.Part
	// live is nil if there is no such set.
	live *hcloud.ZoneRRSet
	want cloud.Records
}

// wanted returns what a record set is to hold.
func (in PublisherInputs) wanted(part spec.Part) cloud.Records {
	want := cloud.Records{Owner: spec.Publisher(in.Names.Owner.Value), TTL: in.TTL.Value}
	for _, address := range in.Addresses.Value {
		if strings.Contains(address.Value, ":") == (part.Kind == spec.AAAARecordPart) {
			want.Addresses = append(want.Addresses, address.Value)
		}
	}
	slices.Sort(want.Addresses)
	return want
}

// changes compares the inputs with the live sets. Unless overwriteDns is set, it leaves another's set that the component
// has no address for, or that has been taken from the component and still has the right addresses.
func (in PublisherInputs) changes(live map[spec.Part]*hcloud.ZoneRRSet, published spec.Parts) (changes []change) {
	for _, part := range in.Names.recordSets() {
		c := change{part, live[part], in.wanted(part)}
		unneeded, lent := len(c.want.Addresses) == 0, published.Has(part) && slices.Equal(cloud.AddressesIn(c.live), c.want.Addresses)
		switch {
		case c.want.AreIn(c.live), c.live == nil && unneeded:
		case Foreign(c.live, in.Names.Owner.Value) && !in.Overwrite.Value && (unneeded || lent):
		default:
			changes = append(changes, c)
		}
	}
	return changes
}

// newcomers returns those of members that must be healthy before part is written: the ones that its name does not point
// to yet. There are none if it points to nothing that may be serving. all are the project's load balancers.
func newcomers(part spec.Part, owner string, live map[spec.Part]*hcloud.ZoneRRSet, members, all []*hcloud.LoadBalancer) []*hcloud.LoadBalancer {
	var current []string
	serving := false
	for _, sibling := range spec.RecordSetsOf(part.Key, part.Zone) {
		current, serving = append(current, cloud.AddressesIn(live[sibling])...), serving || Foreign(live[sibling], owner)
	}
	if !serving && !overlap(current, cloud.AddressesOf(all...)) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(members), func(lb *hcloud.LoadBalancer) bool { return overlap(current, cloud.AddressesOf(lb)) })
}
