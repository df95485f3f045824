package preflight

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// rememberedSubnet returns the subnet that was picked for the network input, unless that or the pin has left it since.
func (p *Plan) rememberedSubnet() (spec.Subnet, bool) {
	subnet, ok := spec.ParseSubnet(p.Memory.SubnetID)
	pin, pinned := p.Spec.Pin()
	return subnet, ok && spec.Is(p.Spec.Network, p.Memory.Network) && (!pinned || subnet.Range.Contains(pin))
}

// decideSubnet follows the network input. The subnet stays unknown if there is none to pick, or none yet.
func (p *Plan) decideSubnet(ctx context.Context, request Request, report *input.Report) error {
	s, m := p.Spec, &p.Memory
	if !s.Network.Set {
		m.Network, m.SubnetID = "", ""
	}
	if !s.Network.Known() {
		return nil
	}
	subnet, ok := p.rememberedSubnet()
	if !ok || !cloud.AddressIn(p.Own.LoadBalancer, subnet).IsValid() {
		c := check{p, report.Branch(), request, request.Project}
		var err error
		if subnet, err = c.pickSubnet(ctx); err == nil && len(c.Problems) > 0 {
			c.project.ClearCache() // This run may have made the network.
			c.Report = report
			subnet, err = c.pickSubnet(ctx)
		}
		if report.Merge(c.Report); err != nil || !subnet.Range.IsValid() {
			return err
		}
	}
	m.Network, m.SubnetID = s.Network.Value, subnet.String()
	s.UseSubnet(subnet, report)
	return nil
}

func (c check) pickSubnet(ctx context.Context) (picked spec.Subnet, err error) {
	declared := c.Spec.Network
	refuseMissing := func(format string, args ...any) {
		if !c.request.NetworkFromStack {
			c.refuseIf(!c.request.DependenciesPending, declared.Meta, format, args...)
		}
	}
	networks, err := c.project.Networks(ctx)
	if err != nil {
		return picked, err
	}
	network := findNetwork(networks, declared.Value)
	if network == nil {
		refuseMissing("the project has no network with the name or ID %q. Create it, or use one that it has (%s).",
			declared.Value, orNone(slice.Map(networks, func(n *hcloud.Network) string { return n.Name })))
		return picked, nil
	}
	subnets := usableSubnets(network)
	switch len(subnets) {
	case 0:
		refuseMissing("network %q has no subnet that can hold a load balancer. Add a cloud subnet. "+
			"If this stack makes it, give its id as subnetId in place of network.", network.Name)
		return picked, nil
	case 1:
		return subnets[0], nil
	}
	if i := c.settledSubnet(subnets); i >= 0 {
		return subnets[i], nil
	}
	if c.Spec.PrivateIP.Unknown || c.Spec.Adopt.Unknown || c.Spec.CloudControllerManaged.Unknown || c.Spec.ClusterName.Unknown ||
		input.Flatten(input.Of(c.Spec.Targets)).Unknown {
		return picked, nil
	}
	servers, err := targetServers(ctx, c.project, c.Spec)
	if c.Spec.CloudControllerManaged.Value { // It makes the cluster's nodes the targets.
		servers, err = c.project.Servers(ctx, c.Spec.ClusterSelector())
	}
	if picked = busiestSubnet(subnets, servers); err == nil && !picked.Range.IsValid() {
		c.refuseIf(!c.request.DependenciesPending, declared.Meta, "network %q has several subnets, and none has more targets than the others. "+
			"Set subnetId in place of network, to one of: %s.", network.Name, listSubnets(network))
	}
	return picked, err
}

// findNetwork takes a name in another case only if that leaves no doubt, since two may differ in case alone.
func findNetwork(networks []*hcloud.Network, nameOrID string) *hcloud.Network {
	alike := slices.DeleteFunc(slices.Clone(networks), func(n *hcloud.Network) bool { return !strings.EqualFold(n.Name, nameOrID) })
	return cmp.Or(
		cloud.Find(networks, func(n *hcloud.Network) bool { return n.ID == spec.ID(nameOrID) }),
		cloud.Find(alike, func(n *hcloud.Network) bool { return n.Name == nameOrID || len(alike) == 1 }),
	)
}

// settledSubnet returns the index of the subnet with the pin, else the one picked before, else the one that the load balancer is in.
func (c check) settledSubnet(subnets []spec.Subnet) int {
	pin, _ := c.Spec.Pin()
	before, _ := spec.ParseSubnet(c.Memory.SubnetID)
	for _, holds := range []func(spec.Subnet) bool{
		func(s spec.Subnet) bool { return s.Range.Contains(pin) },
		func(s spec.Subnet) bool { return s.NetworkID == before.NetworkID && s.Range.Overlaps(before.Range) },
		func(s spec.Subnet) bool { return cloud.AddressIn(c.Own.LoadBalancer, s).IsValid() },
	} {
		if i := slices.IndexFunc(subnets, holds); i >= 0 {
			return i
		}
	}
	return -1
}

// busiestSubnet returns the zero subnet for a tie.
func busiestSubnet(subnets []spec.Subnet, servers []*hcloud.Server) (busiest spec.Subnet) {
	most := 0
	for _, subnet := range subnets {
		held := map[netip.Addr]bool{}
		for _, server := range servers {
			if attached := server.PrivateNetFor(&hcloud.Network{ID: subnet.NetworkID}); attached != nil && subnet.Range.Contains(cloud.Addr(attached.IP)) {
				held[cloud.Addr(attached.IP)] = true
			}
		}
		if len(held) > most {
			busiest, most = subnet, len(held)
		} else if len(held) == most {
			busiest = spec.Subnet{}
		}
	}
	return busiest
}

// usableSubnets are those that can hold a load balancer.
func usableSubnets(network *hcloud.Network) (subnets []spec.Subnet) {
	for _, subnet := range network.Subnets {
		if subnet.Type != hcloud.NetworkSubnetTypeVSwitch {
			subnets = append(subnets, spec.Subnet{NetworkID: network.ID, Range: cloud.Prefix(subnet.IPRange)})
		}
	}
	return subnets
}

func listSubnets(network *hcloud.Network) string {
	return orNone(slice.Map(usableSubnets(network), spec.Subnet.String))
}
