package spec

import (
	"maps"
	"math"
	"net/netip"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

const (
	maxUserDataBytes = 32 << 10
	maxFirewalls     = 5
	// maxAttached limits the lists of a group's load balancers and SSH keys. It is above Hetzner's limits.
	maxAttached = 100
)

// ParseGroup decodes and validates a NodeGroup's inputs. Each node of the result has all of its server inputs, with the
// path of the place where the user gave them.
func ParseGroup(inputs property.Map) (GroupArgs, *input.Report) {
	group, report := input.Decode[GroupArgs](inputs)
	// No message shows user data. Hiding each word of a secret script would make the others unreadable.
	report.Redactor = input.NewRedactor(withoutUserData(inputs))
	c := cleaner{report}

	c.texts(&group.LoadBalancerIDs, maxAttached, hetznerID)
	if sortSet(&group.LoadBalancerIDs); !group.LoadBalancerIDs.Set {
		c.Reject(&group.LoadBalancerIDs.Meta,
			"needs at least one ID. Give it the loadBalancerId output of a ClusterLoadBalancer.")
	}
	c.between(&group.MaxUnavailable, 1, maxTargets)
	c.text(&group.DrainTime, durationOrZero)
	c.text(&group.Timeout, durationOrZero)
	c.ports(&group.Ports)
	group.MaxUnavailable, group.AllowDowntime = group.MaxUnavailable.Or(1), group.AllowDowntime.Or(false)
	group.DrainTime, group.Timeout = group.DrainTime.Or(defaultDrainTime), group.Timeout.Or(defaultTimeout.String())
	group.clean(c)

	if !group.Nodes.Set {
		c.Reject(&group.Nodes.Meta, `is required. List the nodes, such as [{name: "cp-1"}], or give an empty list.`)
	}
	limit(c, &group.Nodes, maxTargets)
	for i := range group.Nodes.Value {
		group.Nodes.Value[i].Value.clean(c, group.ServerArgs)
	}
	c.distinctNodes(input.Flatten(group.Nodes).Value)
	return group, report
}

func withoutUserData(inputs property.Map) property.Map {
	if nodes := inputs.Get("nodes"); nodes.IsArray() {
		items := nodes.AsArray().AsSlice()
		for i, item := range items {
			if item.IsMap() {
				items[i] = property.New(item.AsMap().Delete("userData")).WithSecret(item.Secret())
			}
		}
		inputs = inputs.Set("nodes", property.New(items).WithSecret(nodes.Secret()))
	}
	return inputs.Delete("userData")
}

var serverName = matching(`^(?i:[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?(\.[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)*)$`,
	"is not a valid server name. Use a host name: letters, digits, '-' and '.', with a letter or digit at each end.")

var sshKey = matching(`.`, "is empty. Give the name or ID of an SSH key, or remove it.")

func (n *NodeGroupNode) clean(c cleaner, group ServerArgs) {
	if c.text(&n.Name, serverName); !n.Name.Set {
		c.Reject(&n.Name.Meta, `is required. Set it to the server's name, such as "cp-1".`)
	}
	c.text(&n.PrivateIP, ipv4)
	c.between(&n.Generation, 0, math.MaxInt32)
	n.InService, n.Generation = n.InService.Or(true), n.Generation.Or(0)
	n.ServerArgs.clean(c)
	n.inherit(group)

	if !n.ServerType.Set {
		c.Reject(&n.ServerType.Meta, `is required. Set it on the group or on each node, for example to "cpx22".`)
	}
	if !n.Image.Set {
		c.Reject(&n.Image.Meta, `is required. Set it on the group or on each node, for example to "ubuntu-24.04".`)
	}
	pin, _ := netip.ParseAddr(n.PrivateIP.Value)
	switch subnet, known := n.Subnet(); {
	case n.PrivateIP.Known() && !n.SubnetID.Set:
		c.Refuse(n.PrivateIP.Meta, "%s is given without a subnet. Set subnetId, or remove privateIp.", pin)
	case n.PrivateIP.Known() && known && !address.Hosts(subnet.Range).Contains(pin):
		c.Reject(&n.PrivateIP.Meta, notInSubnet, pin, subnet.Range, address.Hosts(subnet.Range))
	}
	if Is(n.PublicIPv4, false) && !n.SubnetID.Set {
		c.Refuse(n.PublicIPv4.Meta, "is false and there is no subnet, so no load balancer could reach the server. "+
			"Set subnetId, or remove publicIpv4.")
	}
}

func (a *ServerArgs) clean(c cleaner) {
	c.text(&a.ServerType, lowerCase)
	c.text(&a.Image, lowerCase)
	c.text(&a.Location, lowerCase)
	c.text(&a.SubnetID, wholeSubnetID)
	c.text(&a.PlacementGroupID, hetznerID)
	c.labels(&a.Labels)
	c.overridingSet(&a.SSHKeys, maxAttached, sshKey)
	c.overridingSet(&a.FirewallIDs, maxFirewalls, hetznerID)
	if size := len(a.UserData.Value); size > maxUserDataBytes {
		c.Reject(&a.UserData.Meta, "has %d bytes, and Hetzner's limit is %d. "+
			"Shorten it, or let it download the rest.", size, maxUserDataBytes)
	}
}

// overridingSet cleans a list that stays set when it is empty, so that it can replace a list that is not.
func (c cleaner) overridingSet(list *input.List[string], most int, clean rule) {
	wasSet := list.Set
	c.texts(list, most, clean)
	sortSet(list)
	list.Set = wasSet
}

func wholeSubnetID(text string) (string, error) {
	if _, isNetwork := ParseID(text); isNetwork {
		return "", ruleError("is a network's ID. Use the id output of one of its hcloud.NetworkSubnet resources.")
	}
	return subnetID(text)
}

// inherit gives a node the group's value of each input that it leaves out.
func (a *ServerArgs) inherit(group ServerArgs) {
	inherit(&a.ServerType, group.ServerType)
	inherit(&a.Image, group.Image)
	inherit(&a.Location, group.Location)
	inherit(&a.UserData, group.UserData)
	inherit(&a.SubnetID, group.SubnetID)
	inherit(&a.SSHKeys, group.SSHKeys)
	inherit(&a.FirewallIDs, group.FirewallIDs)
	inherit(&a.PlacementGroupID, group.PlacementGroupID)
	inherit(&a.PublicIPv4, group.PublicIPv4)
	inherit(&a.PublicIPv6, group.PublicIPv6)
	inherit(&a.KeepDisk, group.KeepDisk)
	inherit(&a.Backups, group.Backups)

	merged := maps.Clone(group.Labels.Value)
	maps.Copy(merged, a.Labels.Value)
	a.Labels = input.Of(merged, a.Labels.Mark, group.Labels.Mark)
}

func inherit[T any](own *input.Field[T], group input.Field[T]) {
	if !own.Set {
		*own = group
	}
}

func (c cleaner) distinctNodes(nodes []NodeGroupNode) {
	for i, node := range nodes {
		for _, earlier := range nodes[:i] {
			if node.Name.Known() && earlier.Name.Known() && node.Key() == earlier.Key() {
				c.Refuse(node.Name.Meta, "%q is %s too. Give each node a name of its own.",
					node.Name.Value, earlier.Name.Path)
			}
			if node.PrivateIP.Known() && Is(earlier.PrivateIP, node.PrivateIP.Value) {
				c.Refuse(node.PrivateIP.Meta, "%s is %s too. Give each node an address of its own.",
					node.PrivateIP.Value, earlier.PrivateIP.Path)
			}
		}
	}
}
