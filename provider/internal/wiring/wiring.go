// Package wiring holds a load balancer's private address, and keeps the three things that depend on
// each other in order: the attachment, the targets' route and the public interface.
//
// Hetzner has no way to reserve or change an address. Attaching is the only atomic step, and
// detaching drops every private target. The hcloud provider's resources cannot see that coming, so
// this resource makes those writes itself, and the attachment and target children record them.
package wiring

import (
	"context"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Token is the resource's type.
const Token = "hcloudx:index:PrivateAddress"

// Inputs are the declared wiring. Without a subnet, the load balancer is kept out of every network.
type Inputs struct {
	LoadBalancerID  input.Field[string]        `pulumi:"loadBalancerId"`
	SubnetID        input.Field[string]        `pulumi:"subnetId"`
	PrivateIP       input.Field[string]        `pulumi:"privateIp"`
	ExcludeIPs      input.Field[[]string]      `pulumi:"excludeIps"`
	Role            input.Field[spec.Role]     `pulumi:"role"`
	PublicInterface input.Field[bool]          `pulumi:"publicInterface"`
	Targets         input.Field[[]spec.Target] `pulumi:"targets"`
}

// State is the wiring as it last was. It outlives the load balancer, which is how the address does.
type State struct {
	IP              input.Field[string] `pulumi:"ip"`
	LoadBalancerID  string              `pulumi:"loadBalancerId"`
	SubnetID        string              `pulumi:"subnetId"`
	PublicInterface bool                `pulumi:"publicInterface"`
	// Displaced are targets that an unfinished update took off and has yet to put back.
	Displaced []spec.Target `pulumi:"displaced"`
}

// Resource wires a load balancer. Deleting it does nothing: it goes when the load balancer does.
type Resource struct{}

type step = custom.Step[Inputs, State]

// Changes compares the inputs with the state and with the cloud, so that drift is mended even
// without a refresh. Exclusions and the role only steer a choice, and are no change.
func (Resource) Changes(ctx context.Context, step step) ([]string, error) {
	want, was := step.Inputs, step.State
	differs := map[string]bool{
		"loadBalancerId":  !spec.Is(want.LoadBalancerID, was.LoadBalancerID),
		"subnetId":        want.SubnetID.Unknown || want.SubnetID.Value != was.SubnetID,
		"privateIp":       want.PrivateIP.Set && !spec.Is(want.PrivateIP, was.IP.Value),
		"publicInterface": !spec.Is(want.PublicInterface, was.PublicInterface),
		"targets":         len(was.Displaced) > 0,
	}
	if step.Project != nil && !differs["loadBalancerId"] {
		lb, err := step.Project.LoadBalancer(ctx, spec.ID(was.LoadBalancerID))
		if lb == nil {
			return []string{"loadBalancerId"}, err
		}
		subnet, _ := spec.ParseSubnet(was.SubnetID)
		differs["privateIp"] = differs["privateIp"] || !attachedAt(lb, subnet, parseAddr(was.IP.Value))
		differs["publicInterface"] = differs["publicInterface"] || lb.PublicNet.Enabled != was.PublicInterface
		differs["targets"] = differs["targets"] || lacksAny(lb, want.Targets.Value)
	}

	var changes []string
	for name, changed := range differs {
		if changed {
			changes = append(changes, name)
		}
	}
	return changes, nil
}

// lacksAny does not leave a new target to its own child. The state may hold that child still, if a run
// removed the target and died, and the engine would then see nothing to create.
func lacksAny(lb *hcloud.LoadBalancer, targets []spec.Target) bool {
	live := spec.TargetsOf(lb)
	return slices.ContainsFunc(targets, func(t spec.Target) bool { return !slices.Contains(live, t) })
}

// Apply wires the load balancer as declared, or says what that would do.
func (Resource) Apply(ctx context.Context, step step) (State, error) {
	w := newWiring(step)
	if step.Preview {
		return w.preview(ctx)
	}
	err := w.run(ctx)
	if err != nil && w.detached && w.State.SubnetID == step.State.SubnetID && w.State.IP.Value == step.State.IP.Value {
		w.moveBack(ctx, step)
	}
	return w.State, err
}

// A wiring is one update at work. Its State follows the cloud, so that it can be stored at any point.
type wiring struct {
	step
	subnet spec.Subnet
	// previousID is the load balancer that the state was for. It may still hold the address for a moment.
	previousID int64
	// lost are the addresses that Hetzner has refused.
	lost     []netip.Addr
	detached bool
}

func newWiring(step step) *wiring {
	w := &wiring{step: step, previousID: spec.ID(step.State.LoadBalancerID)}
	w.subnet, _ = spec.ParseSubnet(step.Inputs.SubnetID.Value)
	w.State.IP = w.State.IP.Or("")
	return w
}

// moveBack restores the old address after a move that could not be finished.
func (w *wiring) moveBack(ctx context.Context, original step) {
	was := original.State
	original.State = w.State
	original.Inputs.SubnetID = input.Field[string]{Value: was.SubnetID, Meta: input.Meta{Set: was.SubnetID != ""}}
	original.Inputs.PrivateIP = was.IP
	original.Inputs.PublicInterface = input.Of(was.PublicInterface)
	original.Inputs.Targets = original.OldInputs.Targets
	original.Report = original.Report.Branch()
	if back := newWiring(original); was.SubnetID != "" && back.run(ctx) == nil {
		w.State = back.State
		w.Report.Warn(input.Meta{}, "the move failed, so the load balancer is back at %s with its targets.", was.IP.Value)
	}
}

// attachedAt reports whether lb is at addr in subnet or, for the zero address, in no network.
func attachedAt(lb *hcloud.LoadBalancer, subnet spec.Subnet, addr netip.Addr) bool {
	if !addr.IsValid() {
		return len(lb.PrivateNet) == 0
	}
	return cloud.AddressIn(lb, subnet) == addr
}

func parseAddr(text string) netip.Addr {
	addr, _ := netip.ParseAddr(text)
	return addr
}
