package preflight

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// maxNetworkMembers is how many servers and load balancers a network holds. The API does not report this limit.
const maxNetworkMembers = 100

func locationName(l *hcloud.Location) string { return l.Name }

// location checks that the location exists and lies in the subnet's zone.
func (c check) location(ctx context.Context) error {
	s, lb := c.Spec, c.SurvivingLoadBalancer()
	stays := lb != nil && !c.Routing.Attaches
	// A location that the plan has picked itself is always within the zone, and needs no check.
	picked := c.Own.LoadBalancer == nil && !s.Location.Set && !s.PrimaryIPv4ID.Set && !s.PrimaryIPv6ID.Set
	if stays || picked || c.Record.Location == "" {
		return nil
	}
	return c.locationNamed(ctx, s.Location.Meta, c.Record.Location)
}

func (c check) locationNamed(ctx context.Context, at input.Meta, name string) error {
	locations, err := c.project.Locations(ctx)
	if err != nil {
		return err
	}
	location := cloud.Find(locations, func(l *hcloud.Location) bool { return l.Name == name })
	if location == nil {
		c.Refuse(at, "%q is not a Hetzner location. Use one of: %s.",
			name, input.Enumerate(slice.Map(locations, locationName)))
		return nil
	}
	id, _ := c.Spec.Subnet()
	zone, err := plan.ZoneOf(ctx, c.project, c.Spec)
	if !plan.Within(zone, location) {
		inZone := slices.DeleteFunc(slices.Clone(locations), func(l *hcloud.Location) bool {
			return !plan.Within(zone, l)
		})
		c.Refuse(at, "%s is in network zone %s, but subnet %s is in %s. Set "+at.Path+" to one of: %s; "+
			"or use another subnet.",
			location.Name, location.NetworkZone, id.Range, zone, input.Enumerate(slice.Map(inZone, locationName)))
	}
	return err
}

// subnet checks that the subnet exists and has an address for the load balancer.
func (c check) subnet(ctx context.Context) error {
	s := c.Spec
	id, ok := s.Subnet()
	pin, pinned := s.Pin()
	current := cloud.AddressIn(c.Own.LoadBalancer, id)
	stays := current.IsValid() && !c.Routing.Attaches
	if lb := c.SurvivingLoadBalancer(); c.request.Protected && lb != nil && c.Routing.Detaches {
		c.Refuse(s.SubnetID.Meta, "the load balancer would be detached from %s, which the protect option forbids. "+
			"Remove that option and run `pulumi up` before this change.", lb.PrivateNet[0].IP)
	}
	if !ok || s.Adopt.Unknown && c.Own.LoadBalancer == nil {
		return nil
	}
	if pinned && !c.run.Addresses.Pin(id.NetworkID, pin, c.component()) {
		c.Refuse(s.PrivateIP.Meta,
			"another ClusterLoadBalancer in this stack pins %s too. Change or remove one of the pins.", pin)
	}
	if stays {
		coversCurrent := func(r address.Range) bool { return r.Contains(current) }
		if !pinned && slices.ContainsFunc(c.exclusions(), coversCurrent) {
			c.Warn(s.ExcludeIPs.Meta,
				"covers %s, where the load balancer already is and stays. Set privateIp to move it.", current)
		}
		return nil
	}

	network, subnet, err := c.project.Subnet(ctx, id)
	switch {
	case err != nil:
		return err
	case network == nil:
		c.Refuse(s.SubnetID.Meta,
			"the project has no network with ID %d. Check the ID, and that the token is this project's.", id.NetworkID)
	case !id.Range.IsValid():
		c.Refuse(s.SubnetID.Meta, "%d is the ID of network %q, not of a subnet. Use one of its subnets: %s.",
			network.ID, network.Name, plan.ListSubnets(network))
	case subnet == nil:
		c.Refuse(s.SubnetID.Meta, "network %q has no subnet %s. Use one of its subnets: %s.",
			network.Name, id.Range, plan.ListSubnets(network))
	case subnet.Type == hcloud.NetworkSubnetTypeVSwitch:
		c.Refuse(s.SubnetID.Meta, "%s is a vSwitch subnet, which cannot hold a load balancer. Use a cloud subnet: %s.",
			id.Range, plan.ListSubnets(network))
	default:
		return c.roomInSubnet(ctx, network, id)
	}
	return nil
}

// roomInSubnet checks that the network can take another member, and that the pin, or else some address, is free.
func (c check) roomInSubnet(ctx context.Context, network *hcloud.Network, id spec.Subnet) error {
	s := c.Spec
	var own []int64
	if c.Own.LoadBalancer != nil {
		own = append(own, c.Own.ID)
	}
	occupancy, err := c.project.Occupancy(ctx, network, id.Range, c.exclusions(), own...)
	if err != nil {
		return err
	}
	if len(occupancy.Members) >= maxNetworkMembers {
		c.Refuse(s.SubnetID.Meta, "network %q is full: it has %d members, "+
			"and Hetzner allows %d servers and load balancers together. Remove one, or use another network.",
			network.Name, len(occupancy.Members), maxNetworkMembers)
	}

	spareTop := s.Role.Value == spec.Ingress
	if pin, pinned := s.Pin(); pinned && !occupancy.Free(pin) {
		occupancy.RefusePin(ctx, c.Report, s.PrivateIP.Meta, pin, spareTop)
	} else if pinned && c.run.Addresses.Chosen(network.ID, pin) {
		c.Refuse(s.PrivateIP.Meta, "%s goes to a ClusterLoadBalancer that comes earlier in this stack. "+
			"Add it to that one's excludeIps, or pin another address.", pin)
	}
	if s.PrivateIP.Set {
		return nil
	}
	c.run.Addresses.DropAttached(func(name string) bool {
		named := cloud.Find(c.LoadBalancers, func(lb *hcloud.LoadBalancer) bool { return lb.Name == name })
		return cloud.AddressIn(named, id).IsValid()
	})
	if _, ok := c.run.Addresses.Choose(run.Counting, s.Name.Value, network.ID, occupancy.Pool, spareTop); !ok {
		occupancy.RefuseFull(ctx, c.Report, s.SubnetID.Meta)
	}
	return nil
}

func (c check) exclusions() []address.Range {
	return spec.Exclusions(input.Flatten(c.Spec.ExcludeIPs).Value)
}

func (c check) primaryIPs(ctx context.Context) error {
	if c.SurvivingLoadBalancer() != nil {
		return nil
	}
	if err := c.primaryIP(ctx, c.Spec.PrimaryIPv4ID, hcloud.PrimaryIPTypeIPv4); err != nil {
		return err
	}
	return c.primaryIP(ctx, c.Spec.PrimaryIPv6ID, hcloud.PrimaryIPTypeIPv6)
}

func (c check) primaryIP(ctx context.Context, id input.Field[string], version hcloud.PrimaryIPType) error {
	if !id.Known() {
		return nil
	}
	ip, err := c.project.PrimaryIP(ctx, spec.ID(id.Value))
	switch {
	case err != nil:
		return err
	case ip == nil:
		c.Refuse(id.Meta, "the project has no Primary IP with ID %s. Use the id output of an hcloud.PrimaryIp.",
			id.Value)
	case ip.Type != version:
		c.Refuse(id.Meta, "Primary IP %s (%s) is of type %s. Use one of type %s.", id.Value, ip.IP, ip.Type, version)
	case ip.AssigneeID != 0 && (c.Own.LoadBalancer == nil || ip.AssigneeID != c.Own.ID):
		c.Refuse(id.Meta, "Primary IP %s (%s) is assigned to %s %d. Unassign it, or use another.",
			id.Value, ip.IP, ip.AssigneeType, ip.AssigneeID)
	case ip.AssigneeID != 0 && ip.AutoDelete:
		c.Refuse(id.Meta, "Primary IP %s (%s) has auto_delete, so it would be deleted with the old load balancer. "+
			"Set its autoDelete to false first.", id.Value, ip.IP)
	case ip.Blocked:
		c.Refuse(id.Meta, "Hetzner has blocked Primary IP %s (%s). Use another.", id.Value, ip.IP)
	case c.Record.Location != "" && ip.Location.Name != c.Record.Location:
		c.Refuse(id.Meta,
			"Primary IP %s (%s) is in %s, and the load balancer in %s. Set location, or use a Primary IP from there.",
			id.Value, ip.IP, ip.Location.Name, c.Record.Location)
	}
	return nil
}
