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
	return cloud.Foreign(set, in.Names.Owner.Value, in.mayPointTo())
}

func (in PublisherInputs) allAddresses() []string {
	return slices.Concat(input.Flatten(in.Addresses).Value, input.Flatten(in.PrivateAddresses).Value)
}

func (in PublisherInputs) mayPointTo() []string {
	return slices.Concat(in.allAddresses(), in.FormerAddresses.Value)
}

// changes returns the record sets that differ from the inputs. It skips the names that have passed to another owner.
// Unless overwriteDns is set, it also skips someone else's set of a type for which the component has no address, such
// as the AAAA set of a private name.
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

// awaited returns the load balancers among own that must be healthy before part is written, and the ports to check. No
// ports means every port. It returns no load balancer if the name points to nothing that may be serving. own are the
// load balancers that the name is to point to, and all are the project's.
func (in PublisherInputs) awaited(
	part spec.Part, live map[spec.Part]*hcloud.ZoneRRSet, own, all []*hcloud.LoadBalancer,
) (lbs []*hcloud.LoadBalancer, ports []int) {
	// If the name has no record set of this type, its other set (A or AAAA) shows where it points.
	both := spec.RecordSetsOf(part.Key, part.Zone)
	set := cmp.Or(live[part], live[both[0]], live[both[1]])
	if !in.foreign(set) && !cloud.PointsTo(set, all...) {
		return nil, nil
	}
	isNew := func(lb *hcloud.LoadBalancer) bool { return !cloud.PointsTo(set, lb) }
	served := health.ServingOnAny(own[0], slices.DeleteFunc(slices.Clone(all), isNew)...)
	if !in.EveryPort {
		ports = served
	}
	lbs = slices.DeleteFunc(slices.Clone(own), func(lb *hcloud.LoadBalancer) bool { return !isNew(lb) })
	withdrawn := slices.DeleteFunc(slices.Clone(all), func(lb *hcloud.LoadBalancer) bool {
		return isNew(lb) || slices.Contains(own, lb)
	})
	if len(lbs) > 0 || len(health.ServingOnAny(own[0], withdrawn...)) == 0 {
		return lbs, ports
	}
	// The name gains no load balancer, and loses one that serves. Those that remain may only look healthy, so wait for
	// one that serves every port, or for all of them if none does.
	for _, lb := range own {
		if len(health.ServingOnAny(own[0], lb)) == len(served) {
			return []*hcloud.LoadBalancer{lb}, ports
		}
	}
	return own, ports
}
