package group

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/exp/deprecationutil"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// availability refuses a server that Hetzner would not make, and a change in place that it would not carry out. Both
// would fail only after the old server had been drained, and switched off or deleted.
func (c check) availability(ctx context.Context, n *Node) error {
	getsNewServer := n.needsServer() || n.replaced
	if !getsNewServer && !n.change.Disturbs() {
		return nil
	}
	if getsNewServer {
		c.deletion(n)
	} else if slices.Contains(n.change.InPlace, "placementGroupId") {
		c.Refuse(n.PlacementGroupID.Meta, "Hetzner cannot move the running server %q to another placement group. "+
			"Give the node a new generation too, which replaces its server.", n)
	}
	if err := c.references(ctx, n, getsNewServer); err != nil {
		return err
	}
	if !getsNewServer && !slices.Contains(n.change.InPlace, "serverType") {
		return nil
	}
	location, err := c.location(ctx, n, getsNewServer)
	if err != nil {
		return err
	}
	serverType, err := c.serverType(ctx, n, location)
	switch {
	case serverType == nil:
		return err
	case getsNewServer:
		return c.image(ctx, n, serverType)
	default:
		c.resize(n, serverType)
		return nil
	}
}

// deletion refuses to replace a server that cannot be deleted. Its successor needs its name.
func (c check) deletion(n *Node) {
	switch option := c.Options.BlockingOption(); {
	case n.Stored.ID == "" || n.isGone:
	case option != "":
		c.Refuse(n.Name.Meta, "%q is to be replaced, which the "+option+" option forbids. "+
			"Undo the change, or remove that option and run `pulumi up` before you make it.", n)
	case n.live != nil && n.live.Protection.Delete:
		c.Refuse(n.Name.Meta, "%q is to be replaced, and Hetzner protects its server from deletion. "+
			"Undo the change, or run `hcloud server disable-protection %d delete rebuild`.", n, n.live.ID)
	}
}

// location returns where the server will be, or "" if Hetzner is to pick or the input is of no use.
func (c check) location(ctx context.Context, n *Node, getsNewServer bool) (string, error) {
	if !getsNewServer {
		return n.stored.Location, nil
	}
	if !n.Location.Known() {
		return "", nil
	}
	locations, err := c.Project.Locations(ctx)
	if err != nil {
		return "", err
	}
	location := cloud.Find(locations, func(l *hcloud.Location) bool { return l.Name == n.Location.Value })
	if location == nil {
		c.Refuse(n.Location.Meta, "Hetzner has no location %q. Use one of: %s.", n.Location.Value,
			input.Enumerate(slice.Map(locations, func(l *hcloud.Location) string { return l.Name })))
		return "", nil
	}
	for _, lb := range c.joined() {
		if zone := lb.live.Location.NetworkZone; zone != location.NetworkZone && lb.membership == declared {
			c.Refuse(n.Location.Meta, "%s is in the network zone %s, and load balancer %d can reach only servers in "+
				"%s. Use a location there.", location.Name, location.NetworkZone, lb.live.ID, zone)
		}
	}
	return location.Name, nil
}

// serverType returns the node's type, or nil if that is unknown or does not exist.
func (c check) serverType(ctx context.Context, n *Node, location string) (*hcloud.ServerType, error) {
	if !n.ServerType.Known() {
		return nil, nil
	}
	types, err := c.Project.ServerTypes(ctx)
	if err != nil {
		return nil, err
	}
	found := cloud.Find(types, func(t *hcloud.ServerType) bool { return t.Name == n.ServerType.Value })
	switch {
	case found == nil:
		c.Refuse(n.ServerType.Meta, "Hetzner has no server type %q. Use one that `hcloud server-type list` shows.",
			n.ServerType.Value)
	case len(onSale(found)) == 0:
		c.Refuse(n.ServerType.Meta, "%s cannot be ordered in any location now. Use another type.", found.Name)
	case location != "" && !slices.Contains(onSale(found), location):
		c.Refuse(n.ServerType.Meta, "%s cannot be ordered in %s now. Use another type, or try again later. "+
			"It is on sale in: %s.", found.Name, location, input.Enumerate(onSale(found)))
	}
	return found, nil
}

func onSale(t *hcloud.ServerType) (locations []string) {
	for _, offer := range t.Locations {
		if offer.Available && (!offer.IsDeprecated() || time.Now().Before(offer.UnavailableAfter())) {
			locations = append(locations, offer.Location.Name)
		}
	}
	return locations
}

func (c check) image(ctx context.Context, n *Node, serverType *hcloud.ServerType) error {
	if !n.Image.Known() {
		return nil
	}
	image, err := c.Project.Image(ctx, n.Image.Value, serverType.Architecture)
	if err != nil {
		return err
	}
	if image == nil || image.Architecture != serverType.Architecture {
		c.Refuse(n.Image.Meta, "the project has no image %q for %s, which is an %s type. "+
			"Use one that `hcloud image list --architecture %[3]s` shows.",
			n.Image.Value, serverType.Name, serverType.Architecture)
		return nil
	}
	switch _, isWithdrawn := deprecationutil.ImageMessage(image); {
	case isWithdrawn:
		c.Refuse(n.Image.Meta, "Hetzner no longer makes servers from %q. Use a newer image.", n.Image.Value)
	case image.DiskSize > float32(serverType.Disk):
		c.Refuse(n.Image.Meta, "%q needs a disk of %v GB, and %s has %d GB. Use a larger type.",
			n.Image.Value, image.DiskSize, serverType.Name, serverType.Disk)
	}
	return nil
}

func (c check) resize(n *Node, to *hcloud.ServerType) {
	const remedy = "Use another type, or give the node a new generation too, which replaces its server."
	switch {
	case n.live == nil:
	case n.live.ServerType.Architecture != to.Architecture:
		c.Refuse(n.ServerType.Meta, "%s is an %s type, and Hetzner cannot resize the %s server %q to that. "+remedy,
			to.Name, to.Architecture, n.live.ServerType.Architecture, n)
	case n.live.PrimaryDiskSize > to.Disk:
		c.Refuse(n.ServerType.Meta, "%s has a disk of %d GB, and Hetzner cannot shrink the %d GB of server %q. "+remedy,
			to.Name, to.Disk, n.live.PrimaryDiskSize, n)
	}
}

// references refuses an SSH key, a firewall or a placement group that does not exist.
func (c check) references(ctx context.Context, n *Node, getsNewServer bool) error {
	var err error
	refuseUnless := func(exists bool, readErr error, kind string, given input.Field[string]) {
		if err = cmp.Or(err, readErr); !exists && readErr == nil {
			c.Refuse(given.Meta, "the project has no "+kind+" %q. Correct it, or remove it.", given.Value)
		}
	}
	// In a preview, the name of a key that the stack is yet to make is known already.
	mayBeMadeFirst := c.Preview && len(slices.Concat(c.SourcesOf("sshKeys"), c.SourcesOf("nodes"))) > 0
	for _, key := range n.SSHKeys.Value {
		if key.Known() && getsNewServer && !mayBeMadeFirst {
			found, err := c.Project.SSHKey(ctx, key.Value)
			refuseUnless(found != nil, err, "SSH key", key)
		}
	}
	for _, id := range n.FirewallIDs.Value {
		if id.Known() {
			found, err := c.Project.Firewall(ctx, spec.ID(id.Value))
			refuseUnless(found != nil, err, "firewall", id)
		}
	}
	if id := n.PlacementGroupID; id.Known() {
		found, err := c.Project.PlacementGroup(ctx, spec.ID(id.Value))
		refuseUnless(found != nil, err, "placement group", id)
		if found != nil {
			c.roomIn(found, id.Meta)
		}
	}
	return err
}

func (c check) roomIn(group *hcloud.PlacementGroup, at input.Meta) {
	const maxServers = 10
	servers := len(group.Servers)
	for _, n := range c.Nodes {
		if spec.ID(n.PlacementGroupID.Value) == group.ID && !slices.Contains(group.Servers, spec.ID(n.Stored.ID)) {
			servers++
		}
	}
	if servers > maxServers {
		c.Refuse(at, "placement group %d would have %d servers, and Hetzner allows %d. Give some nodes another.",
			group.ID, servers, maxServers)
	}
}

// address refuses a subnet that does not exist, and a privateIp that something else holds.
func (c check) address(ctx context.Context, n *Node) error {
	id, known := n.Subnet()
	if !known || n.stored.isAttachedAs(n.NodeGroupNode) && !n.isGone {
		return nil
	}
	network, subnet, err := c.Project.Subnet(ctx, id)
	if subnet == nil && err == nil {
		c.Refuse(n.SubnetID.Meta, "the project has no subnet %s. Use the id output of an hcloud.NetworkSubnet.", id)
	}
	if subnet == nil || !n.PrivateIP.Known() {
		return err
	}
	occupancy, err := c.Project.Occupancy(ctx, network, id.Range, nil)
	if err != nil {
		return err
	}
	pin := netip.MustParseAddr(n.PrivateIP.Value)
	isOwn := slices.ContainsFunc([]*hcloud.Server{n.live, n.orphan()}, func(server *hcloud.Server) bool {
		attached := cmp.Or(server, &hcloud.Server{}).PrivateNetFor(network)
		return attached != nil && cloud.Addr(attached.IP) == pin
	})
	if !isOwn && !occupancy.Free(pin) {
		c.Refuse(n.PrivateIP.Meta, "%s is held by %s. Give the node a free address, or remove privateIp.",
			pin, occupancy.Holder(ctx, pin))
	}
	return nil
}
