package plan

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// DNS is what the run finds when it compares the declared names with the zone.
type DNS struct {
	// Zone is the zone that dnsZone names. It is nil if dnsZone is unset or unknown, or if the zone does not exist yet.
	Zone *hcloud.Zone
	// Addresses are those that the component has, or had when it last wrote its records.
	Addresses []string
	// Published are the record sets that the component last wrote.
	Published input.Field[spec.Parts]
	// Lost are the names that have passed to someone else since, and are left alone.
	Lost []input.Field[string]
}

// MakeDNS returns the plan for the names of a component, or of a pool. own are its live load balancers, and may be nil.
func MakeDNS(ctx context.Context, request Request, s *spec.Spec, own ...*hcloud.LoadBalancer) (d DNS, err error) {
	publisher := request.State.Child(request.URNs, "DnsPublisher", "-dns")
	d.Addresses, d.Published = append(cloud.AddressesOf(own...), publisher.Addresses...), publisher.Published
	// State formats 1 and 2 hold the records of hostname in two hcloud resources.
	for _, suffix := range []string{"-dns-a", "-dns-aaaa"} {
		if old := request.State.Child(request.URNs, "ZoneRrset", suffix); old.ID != "" {
			d.Published.Value = append(slices.Clip(d.Published.Value), old.RecordSet())
		}
	}
	if !s.DNSZone.Known() {
		return d, nil
	}
	if d.Zone, err = findZone(ctx, request.Project, s.DNSZone.Value); d.Zone == nil {
		return d, err
	}
	if s.OverwriteDNS.Value || s.OverwriteDNS.Unknown {
		return d, nil
	}

	for _, host := range s.Hostnames() {
		name, inside := spec.RecordName(host.Value, d.Zone.Name)
		if !host.Known() || !inside || d.IsNew(host.Value) {
			continue
		}
		sets, err := request.Project.RecordSets(ctx, d.Zone.Name, name)
		if err != nil {
			return d, err
		}
		if len(d.Foreign(request.Record.Owner, d.SetsToWrite(s, request.Record.Owner, host.Value, sets))) > 0 {
			d.Lost = append(d.Lost, host)
		}
	}
	return d, nil
}

// findZone bypasses the cache if the zone is not in it, since this run may have created the zone.
func findZone(ctx context.Context, project *cloud.Project, nameOrID string) (*hcloud.Zone, error) {
	zone, err := project.Zone(ctx, nameOrID)
	if zone == nil && err == nil {
		project.ClearCache()
		return project.Zone(ctx, nameOrID)
	}
	return zone, err
}

// IsNew reports whether the component has yet to write the records of a name.
func (d DNS) IsNew(hostname string) bool {
	return !slices.ContainsFunc(d.Published.Value, func(part spec.Part) bool { return part.Hostname() == hostname })
}

// SetsToWrite picks the A and AAAA sets from all the record sets of a name. A private name needs no AAAA set, so one
// that belongs to someone else is left out unless overwriteDns is set.
func (d DNS) SetsToWrite(s *spec.Spec, owner, hostname string, all []*hcloud.ZoneRRSet) []*hcloud.ZoneRRSet {
	return slices.DeleteFunc(slices.Clone(all), func(set *hcloud.ZoneRRSet) bool {
		unneeded := s.IsPrivateName(hostname) && cloud.Foreign(set, owner, d.Addresses) && !s.OverwriteDNS.Value
		return set.Type != hcloud.ZoneRRSetTypeA && (set.Type != hcloud.ZoneRRSetTypeAAAA || unneeded)
	})
}

// Foreign picks from sets those that are not the component's. See [cloud.Foreign].
func (d DNS) Foreign(owner string, sets []*hcloud.ZoneRRSet) []*hcloud.ZoneRRSet {
	return slices.DeleteFunc(slices.Clone(sets), func(set *hcloud.ZoneRRSet) bool {
		return !cloud.Foreign(set, owner, d.Addresses)
	})
}
