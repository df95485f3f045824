package model_test

import (
	"maps"
	"regexp"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// This file has every way in which a run may fail. Each is a message in a situation; any other failure ends the test.

const injectedFault = "fault injected by the simulator"

// faultMessages has what a run may say when a fault has stopped it. A killed run says nothing.
var faultMessages = map[string]string{
	"conflict":            injectedFault,
	"locked":              injectedFault,
	"rate_limit_exceeded": injectedFault,
	"server_error":        injectedFault,
	"unavailable":         injectedFault,
	forbidden:             injectedFault,
	failedAction:          injectedFault,
	lostReply:             `\bEOF\b`,
	interrupted:           `(update|destroy) canceled|context canceled`,
	staleToken:            "rejects the token",
}

// staleStateMessages are what a run may say when the state lists something that is no longer so.
const staleStateMessages = `--refresh`

// An allowance accepts a failure. Its remedy does what the message advises, and returns the command to try next.
type allowance struct {
	name      string
	situation bool
	message   string // A regular expression.
	remedy    func() command
}

func (a allowance) accepts(o outcome) bool {
	return a.situation && regexp.MustCompile(a.message).MatchString(o.errors())
}

const componentURN = "urn:pulumi:" + sandbox.StackName + "::" + sandbox.ProjectName + "::" + sandbox.ComponentType + "::api"

// allowances are tried in order, since the message of one may mention another.
func (w *world) allowances(c command) []allowance {
	lb, _ := w.own()
	dropsPublicTargets := w.declared.private && slices.Contains(slices.Collect(maps.Values(targetsOf(lb))), harm.Public)
	acceptOutage := func() command {
		w.declared.acceptsOutage = true
		w.declare()
		return c
	}
	return []allowance{
		{"forget the component", w.lost, "has been adopted by another ClusterLoadBalancer", func() command {
			w.cli("state", "delete", "--yes", "--force", "--target-dependents", componentURN)
			require.NoError(w.t, w.stack.SetProgram(sandbox.Program{}))
			return c
		}},
		{"adoptFrom after a killed adoption", w.adopting && w.refreshOwed == afterAKill, "to finish an adoption that was killed", func() command {
			all := w.cloud.LoadBalancers()
			w.adoptFrom = all[slices.IndexFunc(all, func(lb schema.LoadBalancer) bool { return lb.ID == w.adoptedID })].Labels[ownerLabel]
			w.declare()
			return c
		}},
		{"lift deleteProtection", w.mayBeProtected(), `(?i)set deleteProtection to false|is protected \(protected\)`, func() command {
			w.declared.protected = false
			w.declare()
			w.insist(up.with("--refresh"))
			return c
		}},
		{"lift the protect option", slices.Contains(w.options, protect), "protect option|because it is protected|marked for protection", func() command {
			w.cli("state", "unprotect", "--yes", "--all")
			w.kept, w.declared.option = nil, ""
			w.declare()
			w.oweRefresh("inputs changed after a failure")
			return c.with(onlyIf(c.has("up") && !c.has("--refresh"), w.refreshIfOwed())...)
		}},
		w.leftoverAllowance(c, w.removeAllowedLeftovers),
		{"minTargets: 0 for a mistake", c.has("up") && !w.handedOver && !w.canServe(), w.outageMessage(), acceptOutage},
		{"minTargets: 0 for sick servers among the new ones", slices.Contains(w.declared.selectors, sickSelector), "targets needed are healthy.*waitForHealthy.minTargets", acceptOutage},
		w.trialAllowance(c),
		{"minTargets: 0 for public targets that go with the public interface", c.has("up") && dropsPublicTargets, "before any new target is healthy.*minTargets: 0", acceptOutage},
		w.refreshAllowance(c),
	}
}

func (p *pool) allowances(c command) []allowance {
	return []allowance{
		p.leftoverAllowance(c, p.removeAllowedLeftovers),
		{"mend the servers", p.sick && c.has("up"), "targets needed are healthy", func() command {
			p.setSick(false)
			return c
		}},
		p.trialAllowance(c),
		p.refreshAllowance(c),
	}
}

func (w *world) trialAllowance(c command) allowance {
	return allowance{"a larger type for a trial", c.has("up"), "lb11 has no room for the temporary service", func() command {
		w.mendType(&w.declared, portsOfSmallestType+1)
		w.component.declare()
		return c
	}}
}

// leftoverAllowance is for a leftover that takes up a port or a slot, or needs the public interface.
func (w *world) leftoverAllowance(c command, remove func()) allowance {
	const inTheWay = "the undeclared service on port|an undeclared target|this load balancer would have"
	return allowance{"remove a leftover that is in the way", w.unfinished && c.has("up"), inTheWay, func() command {
		remove()
		w.oweRefresh("an edit from outside")
		return c.with(onlyIf(!c.has("--refresh"), w.refreshIfOwed())...)
	}}
}

func (w *world) refreshAllowance(c command) allowance {
	return allowance{"--refresh", w.refreshOwed != "" && !c.has("--refresh"), staleStateMessages, func() command { return c.with("--refresh") }}
}

// outageMessage is how a run says that a port has no healthy target.
func (w *world) outageMessage() string {
	return "(served before this run|has failed its trial|no room for the temporary service).*minTargets: 0" + onlyIf(w.declared.waiting, "|targets needed are healthy")
}

func (w *world) mayBeProtected() bool {
	for _, lb := range w.cloud.LoadBalancers() {
		if lb.Protection.Delete {
			return true
		}
	}
	return w.declared.protected || w.settled != nil && w.settled.protected || slices.ContainsFunc(w.tried, func(d declaration) bool { return d.protected })
}

// try runs a command under a fault. It may fail with that fault's message, or as an allowance says.
func (w *world) try(c command, f fault) outcome {
	o := w.component.run(c, f)
	if o.struck == staleToken {
		require.Error(w.t, o.Err, "a rejected token went unnoticed")
	}
	message, mayStop := faultMessages[o.struck]
	if o.struck == staleToken && c.has("--refresh") { // The hcloud provider meets it first.
		message += "|unable to authenticate"
	}
	if o.Err == nil || o.struck == killed || (allowance{situation: mayStop, message: message}).accepts(o) {
		return o
	}
	w.allowanceFor(c, o, nil)
	return o
}

// insist runs a command with no fault. It must succeed, if need be once the user has done what its errors advise.
func (w *world) insist(c command) { w.followRemedies(c, w.component.run(c, fault{})) }

// followRemedies follows each remedy once at most, so one that does not work fails the test.
func (w *world) followRemedies(c command, o outcome) {
	var followed []string
	for o.Err != nil {
		a := w.allowanceFor(c, o, followed)
		require.Less(w.t, w.remedyDepth, 2, "the remedies of `%s` go round in a circle", c)
		w.allow("remedy: " + a.name)
		w.remedyDepth++
		c, followed = a.remedy(), append(followed, a.name)
		w.remedyDepth--
		o = w.component.run(c, fault{})
	}
}

// allowanceFor ends the test if there is none but those followed already.
func (w *world) allowanceFor(c command, o outcome, followed []string) allowance {
	for _, a := range w.component.allowances(c) {
		if a.accepts(o) && !slices.Contains(followed, a.name) {
			return a
		}
	}
	w.tally.add("FAILED with no allowance")
	w.t.Fatalf("`%s` failed with no allowance, after the remedies %q: %.1500s", c, followed, o.errors())
	return allowance{}
}
