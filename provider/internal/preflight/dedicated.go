package preflight

import (
	"context"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

const onlyDedicated = "Only dedicated servers can be targets by address: " +
	"give cloud servers in serverIds or labelSelectors."

// dedicatedServer checks an address in targetIps. It refuses a public address that belongs to a cloud resource of the
// project. Only Hetzner can tell whether any other is one of the user's dedicated servers.
func (c check) dedicatedServer(ctx context.Context, target input.Field[spec.Target]) error {
	addr := netip.MustParseAddr(target.Value.Value)
	if addr.IsPrivate() {
		return c.vSwitchAddress(ctx, target.Meta, addr)
	}
	if lb := c.Own.LoadBalancer; lb != nil && target.Value.In(spec.TargetsOf(lb)) {
		return nil
	}
	holder, err := c.project.PublicHolder(ctx, addr)
	if holder != "" {
		c.Refuse(target.Meta, "%s belongs to %s of this project. "+onlyDedicated, addr, holder)
	}
	return err
}

func (c check) vSwitchAddress(ctx context.Context, at input.Meta, addr netip.Addr) error {
	subnet, ok := c.Spec.Subnet()
	if !ok {
		return nil
	}
	network, err := c.project.Network(ctx, subnet.NetworkID)
	if network == nil {
		return err
	}
	const outside = "%s is in no vSwitch subnet of network %q. "
	containsAddr := func(s hcloud.NetworkSubnet) bool { return cloud.Prefix(s.IPRange).Contains(addr) }
	switch i := slices.IndexFunc(network.Subnets, containsAddr); {
	case i < 0:
		c.RefuseIf(!c.request.DependenciesPending, at, outside+"Add that subnet, or correct the address. "+
			"If this stack makes the subnet, give the component dependsOn it.", addr, network.Name)
	case network.Subnets[i].Type != hcloud.NetworkSubnetTypeVSwitch:
		c.Refuse(at, outside+onlyDedicated, addr, network.Name)
	}
	return nil
}
