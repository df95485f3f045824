package health

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Serving returns the ports of lb that have a healthy target, as if it lacked some services, targets and servers. lb may be nil.
func Serving(lb *hcloud.LoadBalancer, without spec.Parts, withoutServers ...int64) []int {
	if lb == nil {
		return nil
	}
	s := Condition{}.on(lb, without)
	s.targets = slices.DeleteFunc(s.targets, func(t hcloud.LoadBalancerTarget) bool {
		return t.Type == spec.ServerTarget && slices.Contains(withoutServers, t.Server.Server.ID)
	})
	return slices.DeleteFunc(s.Ports, func(port int) bool { return s.healthyOn(port) == 0 })
}

// Dead returns the ports of lb that have no healthy target.
func Dead(lb *hcloud.LoadBalancer) []int { return Condition{}.on(lb, nil).deadPorts() }

// ServingOnAny returns those of like's ports that have a healthy target on one of lbs.
func ServingOnAny(like *hcloud.LoadBalancer, lbs ...*hcloud.LoadBalancer) []int {
	return slices.DeleteFunc(Condition{}.on(like, nil).Ports, func(port int) bool {
		return !slices.ContainsFunc(lbs, func(lb *hcloud.LoadBalancer) bool { return slices.Contains(Serving(lb, nil), port) })
	})
}

// A Standing is how one server does on some ports.
type Standing struct {
	Server spec.Target
	// Healthy is true if it is so on any of them. Reasons are Hetzner's, for the others.
	Healthy bool
	Reasons string
}

// Standings has each server of lb once, as if that lacked some services and targets. Without ports, all count.
func Standings(lb *hcloud.LoadBalancer, ports []int, without spec.Parts) []Standing {
	s := Condition{Ports: ports}.on(lb, without)
	return slice.Map(s.targets, func(target hcloud.LoadBalancerTarget) Standing {
		reasons := s.failures(target)
		return Standing{spec.TargetOf(target), len(reasons) < len(s.Ports), strings.Join(reasons, ", ")}
	})
}

// Explain completes the error of a wait for ports that served with what was kept, and the ways on.
func Explain(err error, served []int, change cloud.Change) error {
	timeout, timedOut := errors.AsType[TimeoutError](err)
	if !timedOut {
		return err
	}
	isShort := func(port int) bool { return slices.Contains(timeout.Short, port) }
	if !slices.ContainsFunc(served, isShort) {
		return fmt.Errorf("waitForHealthy: %w\nNothing is torn down, and the next `pulumi up` waits again", err)
	}
	short := slices.DeleteFunc(slices.Clone(served), func(port int) bool { return !isShort(port) })
	has, otherwise := "too few healthy targets", "If fewer are enough, set waitForHealthy.minTargets to their number"
	if slices.ContainsFunc(short, func(port int) bool { return slices.Contains(timeout.Dead, port) }) {
		has, otherwise = "no healthy target", "If you mean to stop the traffic, set waitForHealthy to {minTargets: 0}"
	}
	stays := "The run removes nothing more"
	if len(change.Leaving) > 0 {
		stays = "Kept, and not removed: " + change.Redactor.Redact(input.Enumerate(change.Leaving))
	}
	return fmt.Errorf("port %s served before this run, and has %s with this change: %w\n%s. "+
		"Revert the change or fix the servers, and run `pulumi up` again. %s", input.Enumerate(short), has, err, stays, otherwise)
}
