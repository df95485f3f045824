package plan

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

// recordedSubnet returns the subnet that an earlier run picked for the network input. It returns false if network has
// changed since, or if privateIp lies outside that subnet.
func (p *Plan) recordedSubnet() (spec.Subnet, bool) {
	subnet, ok := spec.ParseSubnet(p.Record.SubnetID)
	pin, pinned := p.Spec.Pin()
	return subnet, ok && spec.Is(p.Spec.Network, p.Record.Network) && (!pinned || subnet.Range.Contains(pin))
}

// decideSubnet picks a subnet of the network that the network input names. The subnet stays unknown if none can be
// picked yet.
func (p *Plan) decideSubnet(ctx context.Context, request Request, report *input.Report) error {
	s := p.Spec
	if !s.Network.Set {
		p.Record.Network, p.Record.SubnetID = "", ""
	}
	if !s.Network.Known() {
		return nil
	}
	subnet, ok := p.recordedSubnet()
	if !ok || !cloud.AddressIn(p.Own.LoadBalancer, subnet).IsValid() {
		picker := subnetPicker{p, report.Branch(), request, request.Project}
		var err error
		if subnet, err = picker.pickSubnet(ctx); err == nil && len(picker.Problems) > 0 {
			picker.project.ClearCache() // This run may have made the network.
			picker.Report = report
			subnet, err = picker.pickSubnet(ctx)
		}
		if report.Merge(picker.Report); err != nil || !subnet.Range.IsValid() {
			return err
		}
	}
	p.Record.Network, p.Record.SubnetID = s.Network.Value, subnet.String()
	s.UseSubnet(subnet, report)
	return nil
}

// A subnetPicker turns the network input into one of that network's subnets, or reports why it cannot.
type subnetPicker struct {
	*Plan
	*input.Report
	request Request
	project *cloud.Project
}

func (picker subnetPicker) pickSubnet(ctx context.Context) (picked spec.Subnet, err error) {
	declared := picker.Spec.Network
	refuseMissing := func(format string, args ...any) {
		if !picker.request.NetworkFromStack {
			picker.RefuseIf(!picker.request.DependenciesPending, declared.Meta, format, args...)
		}
	}
	networks, err := picker.project.Networks(ctx)
	if err != nil {
		return picked, err
	}
	network := FindNetwork(networks, declared.Value)
	if network == nil {
		refuseMissing("the project has no network with the name or ID %q. Create it, or use one that it has (%s).",
			declared.Value,
			input.EnumerateOrNone(slice.Map(networks, func(n *hcloud.Network) string { return n.Name })))
		return picked, nil
	}
	subnets := UsableSubnets(network)
	switch len(subnets) {
	case 0:
		refuseMissing("network %q has no subnet that can hold a load balancer. Add a cloud subnet. "+
			"If this stack makes it, give its id as subnetId in place of network.", network.Name)
		return picked, nil
	case 1:
		return subnets[0], nil
	}
	if i := picker.settledSubnet(subnets); i >= 0 {
		return subnets[i], nil
	}
	s := picker.Spec
	targetsUnknown := s.CloudControllerManaged.Unknown || s.ClusterName.Unknown ||
		input.Flatten(input.Of(s.Targets)).Unknown
	if s.PrivateIP.Unknown || s.Adopt.Unknown || targetsUnknown {
		return picked, nil
	}
	servers, err := targetServers(ctx, picker.project, s)
	if s.CloudControllerManaged.Value { // The cloud controller makes the cluster's nodes the targets.
		servers, err = picker.project.Servers(ctx, s.ClusterSelector())
	}
	if picked = busiestSubnet(subnets, servers); err == nil && !picked.Range.IsValid() {
		picker.RefuseIf(!picker.request.DependenciesPending, declared.Meta, "network %q has several subnets, "+
			"and none has more targets than the others. Set subnetId in place of network, to one of: %s.",
			network.Name, ListSubnets(network))
	}
	return picked, err
}

// FindNetwork finds a network by its ID or its name. It ignores the name's case only if just one network then matches,
// since two names may differ in case alone.
func FindNetwork(networks []*hcloud.Network, nameOrID string) *hcloud.Network {
	alike := slices.DeleteFunc(slices.Clone(networks), func(n *hcloud.Network) bool {
		return !strings.EqualFold(n.Name, nameOrID)
	})
	return cmp.Or(
		cloud.Find(networks, func(n *hcloud.Network) bool { return n.ID == spec.ID(nameOrID) }),
		cloud.Find(alike, func(n *hcloud.Network) bool { return n.Name == nameOrID || len(alike) == 1 }),
	)
}

// settledSubnet returns the index of the subnet that contains privateIp, else of the one picked before, else of the one
// that the load balancer is in. It returns -1 if there is none.
func (picker subnetPicker) settledSubnet(subnets []spec.Subnet) int {
	pin, _ := picker.Spec.Pin()
	before, _ := spec.ParseSubnet(picker.Record.SubnetID)
	for _, holds := range []func(spec.Subnet) bool{
		func(s spec.Subnet) bool { return s.Range.Contains(pin) },
		func(s spec.Subnet) bool { return s.NetworkID == before.NetworkID && s.Range.Overlaps(before.Range) },
		func(s spec.Subnet) bool { return cloud.AddressIn(picker.Own.LoadBalancer, s).IsValid() },
	} {
		if i := slices.IndexFunc(subnets, holds); i >= 0 {
			return i
		}
	}
	return -1
}

// busiestSubnet returns the subnet that holds most of the servers, or the zero subnet for a tie.
func busiestSubnet(subnets []spec.Subnet, servers []*hcloud.Server) (busiest spec.Subnet) {
	most := 0
	for _, subnet := range subnets {
		held := map[netip.Addr]bool{}
		for _, server := range servers {
			attached := server.PrivateNetFor(&hcloud.Network{ID: subnet.NetworkID})
			if attached != nil && subnet.Range.Contains(cloud.Addr(attached.IP)) {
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

// UsableSubnets returns the subnets that can hold a load balancer, which vSwitch subnets cannot.
func UsableSubnets(network *hcloud.Network) (subnets []spec.Subnet) {
	for _, subnet := range network.Subnets {
		if subnet.Type != hcloud.NetworkSubnetTypeVSwitch {
			subnets = append(subnets, spec.Subnet{NetworkID: network.ID, Range: cloud.Prefix(subnet.IPRange)})
		}
	}
	return subnets
}

// ListSubnets names the usable subnets in a message.
func ListSubnets(network *hcloud.Network) string {
	return input.EnumerateOrNone(slice.Map(UsableSubnets(network), spec.Subnet.String))
}
