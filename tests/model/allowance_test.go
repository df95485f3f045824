package model_test

import (
	"cmp"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// This file has what the model forgives besides a failure, and each use is tallied. Only noteUnrecorded and allowMovingBack excuse a write.

func (w *world) allow(what string) { w.tally.add("allowed: " + what) }

// oweRefresh notes that convergence may now take --refresh.
func (w *world) oweRefresh(reason string) { w.refreshOwed = cmp.Or(w.refreshOwed, reason) }

// oweRefreshForHand owes none for a setting that is ignored, until it no longer is.
func (w *world) oweRefreshForHand() {
	for setting := range w.handSet {
		if !w.declared.ignores(setting) {
			w.oweRefresh("a setting made by hand")
		}
	}
}

func (w *world) refreshIfOwed() []string {
	if w.refreshOwed == "" {
		return nil
	}
	w.allow("--refresh after " + w.refreshOwed)
	return []string{"--refresh"}
}

// noteUnrecorded follows the services that a later run may make again. See [harm.Run.Remakes].
func (w *world) noteUnrecorded(run harm.Run, o outcome) {
	w.unrecorded = maps.Collect(maps.All(w.unrecorded))
	for _, write := range o.writes {
		switch part := write.Part; {
		case write.Effect == harm.Removes && run.Remakes(part):
			w.allow("a " + string(part.Kind) + " of an unfinished run is made again")
		case write.Effect == harm.Removes:
			w.removed = append(w.removed, part)
		case write.Effect != harm.Makes:
		case part.Kind == harm.Service && w.succeeds(write):
			w.unrecorded[part] = ""
		}
	}
}

// allowMovingBack takes the removal of a pin as a revert, if the move to that pin never finished.
// The outputs may still give the earlier address.
func (w *world) allowMovingBack(run harm.Run) {
	d, live := w.declared, run.Live[attachmentPart]
	if d.pin != "" || d.subnet == nil || live == "" || !slices.ContainsFunc(w.tried, func(tried declaration) bool { return tried.pin == live }) {
		return
	}
	for _, earlier := range w.addresses {
		if earlier != live && d.subnet.cidr.Contains(netip.MustParseAddr(earlier)) {
			w.allow("a pin that is removed after an unfinished move may be a revert")
			run.Declared[attachmentPart] = earlier + "/32"
			return
		}
	}
}

// succeeds reports whether a new service takes the place of one that was deleted, by itself or with its load balancer.
func (w *world) succeeds(add harm.Write) bool {
	return slices.Contains(w.removed, add.Part) || slices.Contains(w.removed, loadBalancerPart) || w.settledID != 0 && add.ID != w.settledID
}

// mayBeAdoptedSafely is false where docs/changes.md says that a stack whose last run did not finish may not protect
// the one that adopts from it: the load balancer is new to it or was adopted, or has a managed certificate.
func (w *world) mayBeAdoptedSafely(last outcome) bool {
	if lb, _ := w.own(); last.finished() || lb.ID == w.settledID && w.adoptedID == 0 && len(w.managedCertificates()) == 0 {
		return true
	}
	w.allow("no adoption by a second stack, since the first has stopped where it may not protect one")
	return false
}

func (w *world) mayHaveOption() bool {
	return slices.ContainsFunc(w.options, func(option string) bool { return option != "" })
}

// mayOutliveDestroy reports whether a destroy may leave something.
func (w *world) mayOutliveDestroy() bool {
	switch lb, _ := w.own(); {
	case lb.Protection.Delete && isBare(lb):
		w.allow("a protected load balancer that was never recorded outlives a destroy")
	case w.mayHaveOption():
		w.allow("leftovers of a destroy under protect or retainOnDelete")
	case w.adopting && w.liveParts().Has(loadBalancerPart):
		w.allow("a load balancer whose adoption never finished")
	default:
		return false
	}
	return true
}

// removeAllowedLeftovers removes at the console what protect or retainOnDelete has left, as the user would. So it does
// with a service, target or pointer that an unfinished run has left, if a preview names it.
func (w *world) removeAllowedLeftovers() {
	if own, exists := w.own(); exists {
		w.removeLeftoversOf(own, w.liveParts(), w.foreignParts())
	}
}

func (w *world) removeLeftoversOf(own schema.LoadBalancer, live, foreign harm.Parts) {
	if !w.mayHaveOption() && !w.mayHaveDroppedParts && !w.unfinished {
		return
	}
	ctx, client := w.t.Context(), w.cloud.Client()
	lb, _, err := client.LoadBalancer.GetByID(ctx, own.ID)
	require.NoError(w.t, err)
	declared := w.declaredParts()
	warnings := sync.OnceValue(func() string { return w.stack.Preview(ctx).Output })
	left := func(p harm.Part) bool {
		if !live.Has(p) || declared.Has(p) || foreign.Has(p) {
			return false
		}
		w.note("the user removes the leftover %s", p)
		if w.mayHaveOption() {
			w.allow("a leftover under protect or retainOnDelete")
			return true
		}
		require.Contains(w.t, []harm.Kind{harm.Service, harm.Target, harm.Pointer}, p.Kind, "%s is left over", p)
		require.Contains(w.t, warnings(), "is no longer declared, and is still there", "%s is left over in silence", p)
		w.allow("a part with no label that the state lacks stays, with a warning")
		return true
	}

	for _, s := range lb.Services {
		if left(harm.Service.Of(s.ListenPort)) {
			w.must(client.LoadBalancer.DeleteService(ctx, lb, s.ListenPort))
		}
	}
	for i, target := range own.Targets {
		if left(targetPart(target)) {
			w.removeTarget(lb, lb.Targets[i])
		}
	}
	for _, ip := range []string{own.PublicNet.IPv4.IP, own.PublicNet.IPv6.IP} {
		if (w.declared.hostname == "" || w.declared.private) && left(harm.Pointer.Of(ip)) {
			w.must(client.RDNS.ChangeDNSPtr(ctx, lb, net.ParseIP(ip), nil))
		}
	}
	for _, set := range w.recordSets() {
		if left(recordPart(set)) {
			_, _, err := client.Zone.DeleteRRSet(ctx, set)
			require.NoError(w.t, err)
		}
	}
	for _, certificate := range w.managedCertificates() {
		if len(certificate.UsedBy) == 0 && left(harm.Certificate.Of(certificate.ID)) {
			_, err := client.Certificate.Delete(ctx, certificate)
			require.NoError(w.t, err)
		}
	}
}

// mendSharedLabels follows the warning about labels beside the cloud controller's, which no refresh puts back.
func (w *world) mendSharedLabels() {
	lb, _ := w.own()
	if lb.Labels[controllerLabel] == "" || w.declared.ignores(harm.Labels) || lb.Labels[harm.HandLabel] == "" && lb.Labels["team"] == w.declared.team {
		return
	}
	require.Contains(w.t, w.preview().Output, "change them back by hand")
	w.allow("labels stay beside the cloud controller's, with a warning")
	lb.Labels[harm.HandLabel], lb.Labels["team"] = "", w.declared.team
	maps.DeleteFunc(lb.Labels, func(_, value string) bool { return value == "" })
	_, _, err := w.cloud.Client().LoadBalancer.Update(w.t.Context(), &hcloud.LoadBalancer{ID: lb.ID}, hcloud.LoadBalancerUpdateOpts{Labels: lb.Labels})
	require.NoError(w.t, err)
}

// removeDroppedRecords deletes the record sets that the stack took over and no longer declares. They stay by design, and the run says so.
func (w *world) removeDroppedRecords(c command) (removed []harm.Part) {
	for _, set := range onlyIf(c.has("up"), w.recordSets()) {
		if part := recordPart(set); set.Labels[ownerLabel] == "" && !w.declared.hasRecordsFor(part) {
			w.allow("a record set that was taken over stays when its name is dropped")
			w.note("the user deletes %s", part)
			_, _, err := w.cloud.Client().Zone.DeleteRRSet(w.t.Context(), set)
			require.NoError(w.t, err)
			removed = append(removed, part)
		}
	}
	return removed
}
