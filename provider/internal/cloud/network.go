package cloud

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Addr converts one of hcloud-go's addresses.
func Addr(ip net.IP) netip.Addr {
	addr, _ := netip.AddrFromSlice(ip)
	return addr.Unmap()
}

// Prefix converts one of hcloud-go's ranges.
func Prefix(ipNet *net.IPNet) netip.Prefix {
	bits, _ := ipNet.Mask.Size()
	return netip.PrefixFrom(Addr(ipNet.IP), bits)
}

// AddressIn returns lb's private address if that lies in subnet, and otherwise the zero address.
func AddressIn(lb *hcloud.LoadBalancer, subnet spec.Subnet) netip.Addr {
	if lb != nil {
		attached := lb.PrivateNetFor(&hcloud.Network{ID: subnet.NetworkID})
		if attached != nil && subnet.Range.Contains(Addr(attached.IP)) {
			return Addr(attached.IP)
		}
	}
	return netip.Addr{}
}

// Networks lists the project's networks.
func (p *Project) Networks(ctx context.Context) ([]*hcloud.Network, error) {
	return lookup(ctx, p, cacheKey{kind: "networks"}, p.client.Network.All)
}

// Network gets one network.
func (p *Project) Network(ctx context.Context, id int64) (*hcloud.Network, error) {
	return lookupBy(ctx, p, "network", id, p.client.Network.GetByID)
}

// Subnet gets a subnet and its network. If the cached network lacks the subnet, it reads the network again, because
// this run may have added the subnet since.
func (p *Project) Subnet(
	ctx context.Context, id spec.Subnet,
) (network *hcloud.Network, subnet *hcloud.NetworkSubnet, err error) {
	for range 2 {
		if network, err = p.Network(ctx, id.NetworkID); network == nil {
			return nil, nil, err
		}
		for _, candidate := range network.Subnets {
			if Prefix(candidate.IPRange) == id.Range {
				return network, &candidate, nil
			}
		}
		p.cache.Delete(cacheKey{"network", id.NetworkID})
	}
	return network, nil, nil
}

// ClearMembersCache makes the next [Project.Occupancy] of a network list its members again.
func (p *Project) ClearMembersCache(networkID int64) {
	p.cache.Delete(cacheKey{"members", networkID})
}

// An Occupancy lists the addresses of a subnet that are in use, and what uses them.
type Occupancy struct {
	Pool address.Pool
	// Members are the network members in all of the network's subnets.
	Members []*hcloud.NetworkMember

	project *Project
	network *hcloud.Network
}

// Occupancy returns the occupancy of a subnet of network. It ignores the load balancers whose IDs are in without.
func (p *Project) Occupancy(
	ctx context.Context, network *hcloud.Network, subnet netip.Prefix, excluded []address.Range, without ...int64,
) (*Occupancy, error) {
	listMembers := func(ctx context.Context) ([]*hcloud.NetworkMember, error) {
		return p.client.Network.AllMembers(ctx, network)
	}
	members, err := lookup(ctx, p, cacheKey{"members", network.ID}, listMembers)
	if err != nil {
		return nil, err
	}

	o := &Occupancy{project: p, network: network}
	o.Pool = address.Pool{Network: Prefix(network.IPRange), Subnet: subnet, Excluded: excluded}
	for _, member := range members {
		if member.Type != hcloud.NetworkMemberTypeLoadBalancer || !slices.Contains(without, member.ID) {
			o.Members = append(o.Members, member)
			o.Pool.Taken = append(o.Pool.Taken, addressesOf(member)...)
		}
	}
	for _, route := range network.Routes {
		o.Pool.Taken = append(o.Pool.Taken, Addr(route.Gateway))
	}
	return o, nil
}

func addressesOf(member *hcloud.NetworkMember) []netip.Addr {
	return append([]netip.Addr{Addr(member.IP)}, slice.Map(member.AliasIPs, Addr)...)
}

// Free reports whether a load balancer can be attached at addr. An excluded address counts as free, since exclusions
// apply only when an address is chosen automatically.
func (o *Occupancy) Free(addr netip.Addr) bool {
	return o.Pool.Assignable(addr) && !slices.Contains(o.Pool.Taken, addr)
}

// Holder describes, for a message, what uses addr.
func (o *Occupancy) Holder(ctx context.Context, addr netip.Addr) string {
	for _, member := range o.Members {
		switch i := slices.Index(addressesOf(member), addr); {
		case i == 0:
			return o.describe(ctx, member)
		case i > 0:
			return "an alias IP of " + o.describe(ctx, member)
		}
	}
	for _, route := range o.network.Routes {
		if Addr(route.Gateway) == addr {
			return fmt.Sprintf("the gateway of the route to %s", route.Destination)
		}
	}
	return "a gateway that Hetzner reserves"
}

func (o *Occupancy) describe(ctx context.Context, member *hcloud.NetworkMember) string {
	if member.Type == hcloud.NetworkMemberTypeServer {
		return o.project.DescribeServer(ctx, member.ID)
	}
	lb, _ := lookupBy(ctx, o.project, "load balancer", member.ID, o.project.client.LoadBalancer.GetByID)
	if lb != nil {
		return DescribeLoadBalancer(lb)
	}
	return fmt.Sprintf("load balancer %d", member.ID)
}

// RefusePin reports that the pinned address is in use. The message names what uses it, and suggests a free address.
func (o *Occupancy) RefusePin(ctx context.Context, report *input.Report, at input.Meta, pin netip.Addr, spareTop bool) {
	const held = "%s is held by %s. "
	free, ok := o.Pool.Choose(spareTop)
	switch {
	case !ok:
		report.Refuse(at, held+"Subnet %s has no free address: free one, or use another subnet.",
			pin, o.Holder(ctx, pin), o.Pool.Subnet)
	case at.Secret:
		report.Refuse(at, held+"Remove privateIp, or pin another free address.", pin, o.Holder(ctx, pin))
	default:
		report.Refuse(at, held+"Remove privateIp to take %s, or pin another free address in %s.",
			pin, o.Holder(ctx, pin), free, o.Pool.Subnet)
	}
}

// RefuseFull reports that no address can be chosen, and what fills the subnet.
func (o *Occupancy) RefuseFull(ctx context.Context, report *input.Report, at input.Meta) {
	const named = 8 // Each name costs a request.
	var holders []string
	outsideSubnet := func(addr netip.Addr) bool { return !o.Pool.Subnet.Contains(addr) }
	taken := slices.DeleteFunc(slices.Clone(o.Pool.Taken), outsideSubnet)
	for _, addr := range taken[:min(len(taken), named)] {
		holders = append(holders, o.Holder(ctx, addr))
	}
	if len(taken) > named {
		holders = append(holders, fmt.Sprintf("%d more holders", len(taken)-named))
	}
	if len(o.Pool.Excluded) > 0 {
		holders = append(holders, "excludeIps ("+input.Enumerate(o.Pool.Excluded)+")")
	}
	// If an address looks free although the caller got none, other load balancers are competing for it.
	if _, contested := o.Pool.Choose(false); contested {
		holders = append(holders, "the other load balancers that are being made")
	}
	report.Refuse(at, "subnet %s is full: it has no free address beside %s. Free an address, or use a larger subnet.",
		o.Pool.Subnet, input.Enumerate(holders))
}
