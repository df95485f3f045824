package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"golang.org/x/sync/errgroup"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// decideLocation records the declared location, or else that of the live load balancer, or else picks a new one.
func (p *Plan) decideLocation(ctx context.Context, project *cloud.Project) (err error) {
	switch lb := p.Own.LoadBalancer; {
	case p.Spec.Location.Set:
		p.Record.Location = p.Spec.Location.Value
	case lb != nil:
		p.Record.Location = lb.Location.Name
	default:
		p.Record.Location, err = newLocation(ctx, project, p.Spec, p.Record.Location)
	}
	return err
}

// newLocation returns where a new load balancer goes: where its Primary IPs are, else where it
// was, else where most targets are, else most of the cluster's servers, else the zone's first
// location. While an input that matters is unknown or wrong, it returns previous or "".
func newLocation(ctx context.Context, project *cloud.Project, s *spec.Spec, previous string) (string, error) {
	if s.SubnetID.Unknown || s.PrimaryIPv4ID.Unknown || s.PrimaryIPv6ID.Unknown {
		return previous, nil
	}
	for _, id := range []input.Field[string]{s.PrimaryIPv4ID, s.PrimaryIPv6ID} {
		if id.Set {
			primary, err := project.PrimaryIP(ctx, spec.ID(id.Value))
			if primary == nil {
				return previous, err
			}
			return primary.Location.Name, nil
		}
	}

	var (
		zone    hcloud.NetworkZone
		targets []*hcloud.Server
		reads   errgroup.Group
	)
	reads.Go(func() (err error) { zone, err = ZoneOf(ctx, project, s); return err })
	reads.Go(func() (err error) { targets, err = targetServers(ctx, project, s); return err })
	if err := reads.Wait(); err != nil || s.SubnetID.Set && zone == "" {
		return previous, err
	}
	return pickLocation(ctx, project, s, zone, previous, targets)
}

func pickLocation(
	ctx context.Context, project *cloud.Project, s *spec.Spec, zone hcloud.NetworkZone,
	previous string, targets []*hcloud.Server,
) (string, error) {
	if previous != "" && previous != busiestLocation(targets, zone) {
		if kept, err := firstLocation(ctx, project, zone, previous); kept != "" || err != nil {
			return kept, err
		}
	}
	targetsUnknown := slices.ContainsFunc(s.Targets, func(t input.Field[spec.Target]) bool { return t.Unknown })
	if s.ClusterName.Unknown || targetsUnknown {
		return "", nil
	}
	if busiest := busiestLocation(targets, zone); busiest != "" {
		return busiest, nil
	}
	cluster, err := project.Servers(ctx, s.ClusterSelector())
	if busiest := busiestLocation(cluster, zone); busiest != "" || err != nil {
		return busiest, err
	}
	return firstLocation(ctx, project, zone, "")
}

// ZoneOf returns the network zone of the declared subnet, or "" if there is no such subnet.
func ZoneOf(ctx context.Context, project *cloud.Project, s *spec.Spec) (hcloud.NetworkZone, error) {
	id, ok := s.Subnet()
	if !ok {
		return "", nil
	}
	_, subnet, err := project.Subnet(ctx, id)
	if subnet == nil {
		return "", err
	}
	return subnet.NetworkZone, nil
}

// targetServers lists a server once for each target that reaches it.
func targetServers(ctx context.Context, project *cloud.Project, s *spec.Spec) ([]*hcloud.Server, error) {
	if err := project.ExpectServers(ctx, ServerIDs(s.KnownTargets())); err != nil {
		return nil, err
	}
	var reads errgroup.Group
	servers := make([][]*hcloud.Server, len(s.Targets))
	for i, target := range s.Targets {
		reads.Go(func() (err error) { servers[i], err = ServersOf(ctx, project, target); return err })
	}
	err := reads.Wait()
	return slices.Concat(servers...), err
}

// ServerIDs returns the IDs of the targets that are single servers.
func ServerIDs(targets []spec.Target) (ids []int64) {
	for _, target := range targets {
		if target.Kind == spec.ServerTarget {
			ids = append(ids, spec.ID(target.Value))
		}
	}
	return ids
}

// ServersOf returns the cloud servers that a target names or selects.
func ServersOf(ctx context.Context, project *cloud.Project, target input.Field[spec.Target]) ([]*hcloud.Server, error) {
	switch {
	case target.Unknown || target.Value.Kind == spec.IPTarget:
		return nil, nil
	case target.Value.Kind == spec.SelectorTarget:
		return project.Servers(ctx, target.Value.Value)
	}
	server, err := project.Server(ctx, spec.ID(target.Value.Value))
	if server == nil {
		return nil, err
	}
	return []*hcloud.Server{server}, nil
}

// Within reports whether a location lies in a network zone. Every location lies in the empty zone.
func Within(zone hcloud.NetworkZone, location *hcloud.Location) bool {
	return zone == "" || location.NetworkZone == zone
}

// busiestLocation returns the location in zone that has most of the servers, or "" if none is in zone. The lowest
// location ID wins a tie.
func busiestLocation(servers []*hcloud.Server, zone hcloud.NetworkZone) string {
	var candidates []*hcloud.Location
	counts, counted := map[string]int{}, map[int64]bool{}
	for _, server := range servers {
		if Within(zone, server.Location) && !counted[server.ID] {
			candidates = append(candidates, server.Location)
			counts[server.Location.Name]++
			counted[server.ID] = true
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	return slices.MaxFunc(candidates, func(a, b *hcloud.Location) int {
		return cmp.Or(cmp.Compare(counts[a.Name], counts[b.Name]), cmp.Compare(b.ID, a.ID))
	}).Name
}

// firstLocation returns the zone's first location. If name is given, it returns name if that lies in the zone, and
// otherwise "".
func firstLocation(ctx context.Context, project *cloud.Project, zone hcloud.NetworkZone, name string) (string, error) {
	locations, err := project.Locations(ctx)
	first := cloud.Find(locations, func(l *hcloud.Location) bool {
		return Within(zone, l) && (name == "" || l.Name == name)
	})
	if first == nil {
		return "", err
	}
	return first.Name, nil
}
