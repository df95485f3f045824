package group

import (
	"crypto/sha1" //nolint:gosec // It is compared with the hash that the hcloud provider stores.
	"encoding/base64"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Server has the outputs of an hcloud.Server that the group reads.
type Server struct {
	Type             string              `pulumi:"serverType"`
	Image            string              `pulumi:"image"`
	Location         string              `pulumi:"location"`
	UserData         input.Verbatim      `pulumi:"userData"`
	SSHKeys          []string            `pulumi:"sshKeys"`
	FirewallIDs      []string            `pulumi:"firewallIds"`
	PlacementGroupID int64               `pulumi:"placementGroupId"`
	Labels           map[string]string   `pulumi:"labels"`
	IPv4             input.Field[string] `pulumi:"ipv4Address"`
	IPv6             input.Field[string] `pulumi:"ipv6Address"`
	PublicNets       []struct{}          `pulumi:"publicNets"`
	Networks         []struct {
		NetworkID int64               `pulumi:"networkId"`
		SubnetID  string              `pulumi:"subnetId"`
		IP        input.Field[string] `pulumi:"ip"`
	} `pulumi:"networks"`
}

// ServerOf decodes the outputs of an hcloud.Server.
func ServerOf(outputs property.Map) Server {
	server, _ := input.Decode[Server](outputs)
	return server
}

// PrivateIP returns the server's first private address, or "".
func (s Server) PrivateIP() input.Field[string] {
	if len(s.Networks) == 0 {
		return input.Of("")
	}
	return s.Networks[0].IP.Or("")
}

// isAttachedAs reports whether the server is in the node's subnet, and at its privateIp if it has one.
func (s Server) isAttachedAs(n spec.NodeGroupNode) bool {
	subnet, known := n.Subnet()
	for _, attached := range s.Networks {
		ip, _ := netip.ParseAddr(attached.IP.Value)
		if known && attached.NetworkID == subnet.NetworkID && subnet.Range.Contains(ip) {
			return !n.PrivateIP.Set || spec.Is(n.PrivateIP, attached.IP.Value)
		}
	}
	return false
}

// hasUserData compares with the hash that the hcloud provider stores in place of the text.
func (s Server) hasUserData(text input.Verbatim) bool {
	hash := sha1.Sum([]byte(text)) //nolint:gosec // See the import.
	return s.UserData == text || string(s.UserData) == base64.StdEncoding.EncodeToString(hash[:])
}

// A Change lists the inputs of a node that differ from its server in the stack's state.
type Change struct {
	// Replacing inputs take a new server, and InPlace inputs may disturb the one that is there.
	Replacing, InPlace []string
	// Unknown are those that a preview cannot compare.
	Unknown []string
}

// Replaces reports whether the server is known to be replaced.
func (c Change) Replaces() bool { return len(c.Replacing) > 0 }

// Disturbs reports whether the server is known to be replaced or disturbed.
func (c Change) Disturbs() bool { return c.Replaces() || len(c.InPlace) > 0 }

// predict compares a node with its stored server, as the hcloud provider will. generation is the one that the server
// is of. An input that the node leaves out differs only if hcloud takes that for a change.
func predict(n spec.NodeGroupNode, stored Server, generation int, ignored []string) (change Change) {
	compare := func(list *[]string, name string, given input.Meta, same bool) {
		switch {
		case slices.Contains(ignored, name), !given.Set:
		case given.Unknown:
			change.Unknown = append(change.Unknown, name)
		case !same:
			*list = append(*list, name)
		}
	}
	userData, keys := n.UserData.Or(""), input.Flatten(n.SSHKeys).Or(nil)
	compare(&change.Replacing, "image", n.Image.Meta, n.Image.Value == stored.Image)
	compare(&change.Replacing, "location", n.Location.Meta, n.Location.Value == stored.Location)
	compare(&change.Replacing, "userData", userData.Meta, stored.hasUserData(userData.Value))
	compare(&change.Replacing, "sshKeys", keys.Meta, sameSet(keys.Value, stored.SSHKeys))
	compare(&change.Replacing, "generation", n.Generation.Meta, n.Generation.Value == generation)

	firewalls, placement := input.Flatten(n.FirewallIDs), n.PlacementGroupID.Or("")
	attachment := input.Meta{Set: n.SubnetID.Set, Mark: input.Join(n.SubnetID.Mark, n.PrivateIP.Mark)}
	compare(&change.InPlace, "serverType", n.ServerType.Meta, n.ServerType.Value == stored.Type)
	compare(&change.InPlace, "subnetId", attachment, stored.isAttachedAs(n))
	compare(&change.InPlace, "firewallIds", firewalls.Meta, sameSet(firewalls.Value, stored.FirewallIDs))
	compare(&change.InPlace, "placementGroupId", placement.Meta, spec.ID(placement.Value) == stored.PlacementGroupID)
	if ipv4, ipv6, declared := stored.PublicNetFor(n); declared {
		compare(&change.InPlace, "publicIpv4", ipv4.Meta, ipv4.Value == (stored.IPv4.Value != ""))
		compare(&change.InPlace, "publicIpv6", ipv6.Meta, ipv6.Value == (stored.IPv6.Value != ""))
	}
	return change
}

// PublicNetFor returns the public addresses that a node is to have, and whether to tell hcloud of them. It must be told
// once it has been, or it ignores the change. It must not be told needlessly, since it then restarts the server.
func (s Server) PublicNetFor(n spec.NodeGroupNode) (ipv4, ipv6 input.Field[bool], declared bool) {
	ipv4, ipv6 = n.PublicIPv4.Or(true), n.PublicIPv6.Or(true)
	return ipv4, ipv6, len(s.PublicNets) > 0 || !spec.Is(ipv4, true) || !spec.Is(ipv6, true)
}

func sameSet(a, b []string) bool { return len(without(a, b)) == 0 && len(without(b, a)) == 0 }

// mayDisturb reports whether an update that the engine is about to make touches more than the harmless properties.
func mayDisturb(oldInputs, oldOutputs, newInputs property.Map) bool {
	before, now := spec.Significant(oldInputs), spec.Significant(newInputs)
	digest := func(properties property.Map, name string) string {
		return spec.DigestOf(property.Map{}.Set(name, properties.Get(name)))
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(before.AsMap())), maps.Keys(now.AsMap())) {
		// An input that only spells out what the server has already is no change.
		if wanted := digest(now, name); wanted != digest(before, name) && wanted != digest(oldOutputs, name) {
			return true
		}
	}
	return false
}

// serverProperties maps each input that ignoreChanges can name to the property of hcloud's Server. The public addresses
// share one, so the group keeps an ignored one as it is by itself.
var serverProperties = map[string]string{
	"serverType": "serverType", "image": "image", "location": "location", "userData": "userData",
	"sshKeys": "sshKeys", "firewallIds": "firewallIds", "placementGroupId": "placementGroupId", "labels": "labels",
	"keepDisk": "keepDisk", "backups": "backups", "subnetId": "networks",
	"publicIpv4": "", "publicIpv6": "",
}

// ignoredInputs returns the inputs that the ignoreChanges option names. It warns about every other path.
func ignoredInputs(paths []string, report *input.Report) (inputs []string) {
	ignorable := slices.Sorted(maps.Keys(serverProperties))
	for _, path := range paths {
		typed := strings.Trim(path, ` []"`)
		switch i := slices.IndexFunc(ignorable, func(name string) bool { return strings.EqualFold(name, typed) }); {
		case i >= 0:
			inputs = append(inputs, ignorable[i])
		case strings.HasPrefix(path, "labels.") || strings.HasPrefix(path, "labels["):
			inputs = append(inputs, path)
		default:
			report.Warn(input.Meta{Path: "ignoreChanges"}, "%q cannot be ignored, so changes to it are still made. "+
				"Name one of these, which covers the nodes' own values too: "+strings.Join(ignorable, ", ")+".", path)
		}
	}
	return inputs
}
