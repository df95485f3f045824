package group

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A Node is one declared node of a [Roll].
type Node struct {
	spec.NodeGroupNode
	// Stored is its server in the stack's state, or the zero value.
	Stored stack.Resource
	// TakenOver is true if that server is not the group's child yet.
	TakenOver bool

	roll     *Roll
	position int
	change   Change
	place    PlaceState
	hasPlace bool
	// live is the stored server in Hetzner. It may be nil for a node that is in service and does not change.
	live *hcloud.Server
	// isGone is true if the stored server no longer exists.
	isGone bool

	status
}

// A status is what this run has done to a node so far.
type status struct {
	// serverID is the stored one, until the engine has dealt with the server.
	serverID input.Field[string]
	// disturbed is true once the engine has set out to replace the server, or to change it in a way that may matter.
	disturbed, replaced bool
	letGo, drained      bool
	permits             []node.Permit
	settled             bool
}

// id tells the node from the group's others. It is the name in lower case, unless a preview does not know that.
func (n *Node) id() string {
	if !n.Name.Known() {
		return fmt.Sprintf("unknown-%d", n.position+1)
	}
	return n.Key()
}

// Suffix follows the group's name in the name of the node's server resource. Resource names are never secret.
func (n *Node) Suffix() string {
	if n.Name.Known() && n.Name.Secret {
		return "-" + spec.Digest(n.id())
	}
	return "-" + n.id()
}

func (n *Node) String() string { return n.id() }

// findServer looks among the state's servers for the node's own, and then for any that has its name.
func (n *Node) findServer(servers stack.State) {
	n.Stored = servers.Child(n.roll.URNs, "Server", n.Suffix())
	if n.Stored.URN == "" {
		named := servers.Where(func(server stack.Resource) bool { return strings.EqualFold(server.Name, n.Key()) })
		if len(named) == 0 {
			return
		}
		n.Stored, n.TakenOver = named[0], true
	}
	n.serverID = input.Of(n.Stored.ID)
	stored, ignored := n.StoredServer(), n.roll.ignored
	if slices.Contains(ignored, "publicIpv4") {
		n.PublicIPv4 = input.Of(stored.IPv4.Value != "")
	}
	if slices.Contains(ignored, "publicIpv6") {
		n.PublicIPv6 = input.Of(stored.IPv6.Value != "")
	}
	n.change = predict(n.NodeGroupNode, stored, n.storedGeneration(stored), ignored)
}

// storedGeneration returns the generation of the node's server. If the place and the label disagree, a stopped run or
// an edit has left one of them behind, and the server stays if either has the declared one.
func (n *Node) storedGeneration(stored Server) int {
	labelled, _ := strconv.Atoi(stored.Labels[spec.GenerationLabel])
	if n.TakenOver || n.hasPlace && n.place.Generation == n.Generation.Value {
		return n.Generation.Value
	}
	return labelled
}

// MayGetNewGeneration reports whether the change to the node's generation label is to replace its server. Pulumi's
// replacementTrigger option cannot do this job, since a transform drops it.
func (n *Node) MayGetNewGeneration() bool {
	return slices.Contains(slices.Concat(n.change.Replacing, n.change.Unknown), "generation")
}

// StoredServer returns the outputs of [Node.Stored].
func (n *Node) StoredServer() Server { return ServerOf(n.Stored.Outputs) }

// IgnoredProperties returns the ignoreChanges option of the node's server.
func (n *Node) IgnoredProperties() (paths []string) {
	for _, name := range n.roll.ignored {
		if path, isInput := serverProperties[name]; !isInput {
			paths = append(paths, name) // It names one label.
		} else if path != "" && (path != "labels" || !n.MayGetNewGeneration()) {
			paths = append(paths, path)
		}
	}
	// hcloud would detach the server if only the wording of its attachment changed, and it might get another address.
	if stored := n.StoredServer(); stored.isAttachedAs(n.NodeGroupNode) && stored.Networks[0].SubnetID != n.SubnetID.Value {
		paths = append(paths, "networks")
	}
	return paths
}

// Keys returns the node's SSH keys. hcloud replaces a server whose keys only change their order, so that stays.
func (n *Node) Keys() input.List[string] {
	declared, stored := input.Flatten(n.SSHKeys), n.StoredServer().SSHKeys
	if !declared.Known() || !sameSet(declared.Value, stored) {
		return n.SSHKeys
	}
	return input.Of(input.ListOf(stored...).Value, declared.Mark)
}

// ServerLabels adds the owner label, by which a later run knows a server that a killed run has left. A retained server
// gets none, since it must not be taken for one of those once it has left the state.
func (n *Node) ServerLabels() input.Field[map[string]input.Field[string]] {
	labels := input.Of(maps.Clone(n.Labels.Value), n.Labels.Mark)
	if !n.roll.Options.Retained {
		labels.Value[spec.OwnerLabel] = n.roll.Owner
	}
	if !spec.Is(n.Generation, 0) {
		labels.Value[spec.GenerationLabel] = input.Of(strconv.Itoa(n.Generation.Value), n.Generation.Mark)
	}
	return labels
}

// MayBeHalfMade reports whether the node's server has never been put in service. If hcloud has failed to finish such a
// server, it can be made again at no loss.
func (n *Node) MayBeHalfMade() bool {
	return !n.TakenOver && n.place.ServerID != n.Stored.ID && !n.isAnyTarget()
}

// isNew reports whether the group has yet to give the node a place. A first deploy that was stopped leaves such nodes.
func (n *Node) isNew() bool {
	return !n.hasPlace && !n.TakenOver && !n.change.Disturbs() && !n.isAnyTarget()
}

// isMissing reports whether the group has had the node, and its server is gone.
func (n *Node) isMissing() bool { return n.hasPlace && (n.Stored.ID == "" || n.isGone) }

// isUnproven reports whether an earlier run has changed the server, and has not seen it healthy since.
func (n *Node) isUnproven() bool {
	isAsPlaced := n.place.ServerID == n.Stored.ID && n.place.Machine == MachineOf(n.Stored.Outputs).Value
	return n.hasPlace && (n.place.Unproven || !isAsPlaced)
}

// MachineOf returns a hash of a server's outputs, which changes if the server may have been disturbed.
func MachineOf(outputs property.Map) input.Field[string] {
	covered := spec.Significant(outputs)
	return input.Of(spec.DigestOf(covered), input.Mark{Unknown: covered.HasComputed(), Secret: covered.HasSecrets()})
}

// isTargetOf reports whether lb had the node's stored server as a target when the run began.
func (n *Node) isTargetOf(lb *loadBalancer) bool { return hasTarget(lb.live, n.Stored.ID) }

func (n *Node) isAnyTarget() bool { return slices.ContainsFunc(n.roll.loadBalancers, n.isTargetOf) }

// lacksTarget reports whether a load balancer that the node belongs behind did not have it when the run began.
func (n *Node) lacksTarget() bool {
	return n.Stored.ID == "" ||
		slices.ContainsFunc(n.roll.joined(), func(lb *loadBalancer) bool { return !n.isTargetOf(lb) })
}

func (n *Node) rests() bool { return spec.Is(n.InService, false) }

// needsServer reports whether the run is expected to order a server for the node.
func (n *Node) needsServer() bool { return n.Stored.ID == "" || n.isGone || n.change.Replaces() }

func serverTarget(id string) spec.Target { return spec.Target{Kind: spec.ServerTarget, Value: id} }

func hasTarget(lb *hcloud.LoadBalancer, serverID string) bool {
	return serverTarget(serverID).In(spec.TargetsOf(lb))
}
