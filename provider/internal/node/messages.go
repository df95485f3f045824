package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// refusal says why a server may not leave, and gives the remedy that fits.
func (n Node) refusal(ctx context.Context, permit Permit, short shortage) error {
	var text strings.Builder
	server := n.Project.DescribeTarget(ctx, permit.departure.server)
	if !n.InGroup {
		text.WriteString("minOthers: ")
	}
	fmt.Fprintf(&text, "%s stays behind load balancer %d, ", server, permit.LoadBalancerID)
	fmt.Fprintf(&text, "since %d other targets must be healthy and %d are, on port %d.",
		short.needed, short.healthy, short.port)
	if permit.departure.needsMajority(short.port) && !n.MinOthers.Set {
		text.WriteString(" That port serves the Kubernetes API, and etcd needs a majority.")
	}
	for _, peer := range short.unhealthy {
		fmt.Fprintf(&text, "\n  - %s: %s", n.describePeer(ctx, peer.Server), peer.Reasons)
	}
	fmt.Fprintf(&text, "\n%s %s", n.remedy(permit, short), n.override(permit, short))
	return errors.New(text.String())
}

// describePeer leaves out a dedicated server's address. It may be a secret of a component that is not constructed yet.
func (n Node) describePeer(ctx context.Context, peer spec.Target) string {
	if peer.Kind == spec.IPTarget {
		return "a dedicated server"
	}
	return n.Project.DescribeTarget(ctx, peer)
}

func (n Node) remedy(permit Permit, short shortage) string {
	switch {
	case n.InGroup && len(short.beingReplaced) > 0:
		return "Another server leaves at the same time. Give the group dependsOn the NodeTarget of that server."
	case n.InGroup && !permit.departure.isForGood():
		return "Repair the unhealthy servers first."
	case n.InGroup:
		return "Keep these nodes, or add other servers first."
	case slices.ContainsFunc(short.beingReplaced, func(peer run.Absence) bool { return peer.Unawaited }):
		return `The server before this one has the timeout "0s", so it may still be booting. ` +
			"Give it a timeout, and run `pulumi up` with that before you replace the servers."
	case len(short.unhealthy) > 0 && len(short.beingReplaced) == 0:
		return "Repair an unhealthy server first: start it, or replace it in a run that changes no other server."
	case len(short.beingReplaced) > 0:
		return "Another server leaves at the same time. Give each server dependsOn the NodeTarget of the one before " +
			"it. If a resource that they share is being replaced, rename that, so that Pulumi creates it first."
	case permit.departure.isForGood():
		return "Keep this NodeTarget as it was, or add another server first."
	default:
		return "Add another server first, or put a resting one back in service."
	}
}

// override says how to accept the risk. When the engine deletes a NodeTarget's child, or asks whether it may, it passes
// the stored inputs. So only for a rest is it sure to be enough to set minOthers in the same run.
func (n Node) override(permit Permit, short shortage) string {
	switch d := permit.departure; {
	case d.reason == run.Rest && !n.InGroup:
		return fmt.Sprintf("To go on regardless, set minOthers to %d", short.healthy)
	case d.isForGood() && n.Run.Announcements.Has(permit.LoadBalancerID):
		return "To go on regardless, " + stopTraffic
	case n.InGroup && !d.isForGood():
		return "To go on regardless, set allowDowntime to true"
	case n.InGroup:
		return "To go on regardless, set allowDowntime to true in a `pulumi up` before this change"
	default:
		return fmt.Sprintf("To go on regardless, set minOthers to %d in a `pulumi up` before this change",
			short.healthy)
	}
}

const stopTraffic = "set waitForHealthy to {minTargets: 0} on the load balancer"

// lastTargets refuses to remove the only servers that are healthy on some ports.
func (n Node) lastTargets(loadBalancerID int64, ports []int) error {
	const refusal = "removing %s would leave load balancer %d with no healthy target on port %s. " +
		"If you mean to stop the traffic, " + stopTraffic
	if n.InGroup {
		return fmt.Errorf(refusal, "this NodeGroup", loadBalancerID, input.Enumerate(ports))
	}
	return fmt.Errorf(refusal+". If your own target resources take their place, "+
		"forget each NodeTarget with `pulumi state delete --target-dependents <its URN>`",
		"these NodeTargets", loadBalancerID, input.Enumerate(ports))
}

func (n Node) collision(ctx context.Context, permit Permit) error {
	return fmt.Errorf("%s is put back behind load balancer %d, since something outside this run has removed another "+
		"target at the same time, and too few would be left. Run `pulumi up` again when the other roll has ended",
		n.Project.DescribeTarget(ctx, permit.departure.server), permit.LoadBalancerID)
}

// explainWait adds the ways on to a wait that has timed out. A group adds its own.
func (n Node) explainWait(lb *hcloud.LoadBalancer, err error) error {
	timeout, timedOut := errors.AsType[health.TimeoutError](err)
	if !timedOut || n.InGroup {
		return err
	}
	remedy := `If this server is not meant to be healthy yet, set timeout to "0s"`
	onlySomePortsAreDead := len(timeout.Dead) > 0 && len(timeout.Dead) < len(spec.ServicesOf(lb))
	if onlySomePortsAreDead && len(n.Ports) == 0 {
		remedy = fmt.Sprintf("If no server is meant to answer on port %s yet, "+
			`set ports to the others, or timeout to "0s"`,
			input.Enumerate(timeout.Dead))
	}
	return fmt.Errorf("%w\nThe roll stops here, and the next `pulumi up` waits again. %s", err, remedy)
}
