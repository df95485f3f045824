package dns

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Foreign reports whether set exists, lacks the component's label, and points to anything but the component's addresses.
// A private address proves nothing against another's label, since networks may have the same range.
func Foreign(set *hcloud.ZoneRRSet, owner string, addresses []string) bool {
	if set != nil && set.Labels[spec.OwnerLabel] != "" {
		addresses = slices.DeleteFunc(slices.Clone(addresses), spec.IsPrivate)
	}
	return !cloud.MadeBy(owner, set) && !PointsOnlyTo(set, addresses)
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

// Wanted returns what a record set is to hold.
func (in PublisherInputs) Wanted(part spec.Part) cloud.Records {
	want := cloud.Records{Owner: in.Names.Owner.Value, TTL: in.TTL.Value}
	addresses := in.Addresses
	if spec.Is(in.PrivateName, part.Hostname()) {
		addresses = in.PrivateAddresses
	}
	for _, address := range addresses.Value {
		if strings.Contains(address.Value, ":") == (part.Kind == spec.AAAARecordPart) {
			want.Addresses = append(want.Addresses, address.Value)
		}
	}
	slices.Sort(want.Addresses)
	return want
}

func (in PublisherInputs) foreign(set *hcloud.ZoneRRSet) bool {
	return Foreign(set, in.Names.Owner.Value, in.mayPointTo())
}

func (in PublisherInputs) allAddresses() []string {
	return slices.Concat(input.Flatten(in.Addresses).Value, input.Flatten(in.PrivateAddresses).Value)
}

func (in PublisherInputs) mayPointTo() []string {
	return slices.Concat(in.allAddresses(), in.FormerAddresses.Value)
}

// changes compares the inputs with the live sets. Unless overwriteDns is set, it leaves another's set that the component has no address for.
func (in PublisherInputs) changes(live map[spec.Part]*hcloud.ZoneRRSet) (changes []change) {
	for _, part := range in.Names.recordSets() {
		c := change{part, live[part], in.Wanted(part)}
		lost := spec.RecordSets(in.Lost.Value, in.Names.Zone.Value).Has(part) && !cloud.MadeBy(c.want.Owner, c.live)
		unneeded := len(c.want.Addresses) == 0 && (c.live == nil || in.foreign(c.live) && !in.Overwrite.Value)
		if !lost && !unneeded && !c.want.AreIn(c.live) {
			changes = append(changes, c)
		}
	}
	return changes
}

// awaited returns those of members that must be healthy before part is written, and on which ports; without any, all count.
// There are none if part points to nothing that may be serving. all are the project's load balancers.
func (in PublisherInputs) awaited(
	part spec.Part, live map[spec.Part]*hcloud.ZoneRRSet, members, all []*hcloud.LoadBalancer,
) (lbs []*hcloud.LoadBalancer, ports []int) {
	// A name that lacks this type of record is judged by its other.
	both := spec.RecordSetsOf(part.Key, part.Zone)
	set := cmp.Or(live[part], live[both[0]], live[both[1]])
	if !in.foreign(set) && !cloud.PointsTo(set, all...) {
		return nil, nil
	}
	isNew := func(lb *hcloud.LoadBalancer) bool { return !cloud.PointsTo(set, lb) }
	served := health.ServingOnAny(members[0], slices.DeleteFunc(slices.Clone(all), isNew)...)
	if !in.EveryPort {
		ports = served
	}
	lbs = slices.DeleteFunc(slices.Clone(members), func(lb *hcloud.LoadBalancer) bool { return !isNew(lb) })
	withdrawn := slices.DeleteFunc(slices.Clone(all), func(lb *hcloud.LoadBalancer) bool { return isNew(lb) || slices.Contains(members, lb) })
	if len(lbs) > 0 || len(health.ServingOnAny(members[0], withdrawn...)) == 0 {
		return lbs, ports
	}
	// The name is to lose a load balancer that serves. Another may only look as if it could take over.
	for _, member := range members {
		if len(health.ServingOnAny(members[0], member)) == len(served) {
			return []*hcloud.LoadBalancer{member}, ports
		}
	}
	return members, ports
}
