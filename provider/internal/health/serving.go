package health

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Serving returns the ports of lb that have a healthy target. It ignores the services and targets in without, and the
// servers whose IDs are in withoutServers. lb may be nil.
func Serving(lb *hcloud.LoadBalancer, without spec.Parts, withoutServers ...int64) []int {
	if lb == nil {
		return nil
	}
	s := Condition{}.statusOf(lb, without)
	s.targets = slices.DeleteFunc(s.targets, func(t hcloud.LoadBalancerTarget) bool {
		return t.Type == spec.ServerTarget && slices.Contains(withoutServers, t.Server.Server.ID)
	})
	return slices.DeleteFunc(s.Ports, func(port int) bool { return s.healthyOn(port) == 0 })
}

// Dead returns the ports of lb that have no healthy target.
func Dead(lb *hcloud.LoadBalancer) []int { return Condition{}.statusOf(lb, nil).deadPorts() }

// ServingOnAny returns the ports of reference that have a healthy target on at least one of lbs.
func ServingOnAny(reference *hcloud.LoadBalancer, lbs ...*hcloud.LoadBalancer) []int {
	return slices.DeleteFunc(Condition{}.statusOf(reference, nil).Ports, func(port int) bool {
		return !slices.ContainsFunc(lbs, func(lb *hcloud.LoadBalancer) bool {
			return slices.Contains(Serving(lb, nil), port)
		})
	})
}

// TargetHealth is one server's health on a load balancer's ports.
type TargetHealth struct {
	Server    spec.Target
	HealthyOn []int
	// Reasons has Hetzner's explanation for each port on which the server is not healthy.
	Reasons string
}

// Healthy reports whether the server is healthy on any port.
func (t TargetHealth) Healthy() bool { return len(t.HealthyOn) > 0 }

// OfTargets returns the health of each server behind lb once, ignoring the services and targets in without.
func OfTargets(lb *hcloud.LoadBalancer, without spec.Parts) []TargetHealth {
	s := Condition{}.statusOf(lb, without)
	return slice.Map(s.targets, func(target hcloud.LoadBalancerTarget) TargetHealth {
		healthyOn := slices.DeleteFunc(slices.Clone(s.Ports), func(port int) bool { return !isHealthy(target, port) })
		return TargetHealth{spec.TargetOf(target), healthyOn, strings.Join(s.failures(target), ", ")}
	})
}

// Explain adds advice to a [TimeoutError], and returns any other error unchanged. served are the ports that had a
// healthy target before the run, and kept are the parts that stay because the wait has failed.
func (w Watch) Explain(err error, served []int, kept spec.Parts) error {
	timeout, timedOut := errors.AsType[TimeoutError](err)
	if !timedOut {
		return err
	}
	isShort := func(port int) bool { return slices.Contains(timeout.Short, port) }
	if !slices.ContainsFunc(served, isShort) {
		return fmt.Errorf("waitForHealthy: %w\nNothing is torn down, and the next `pulumi up` waits again", err)
	}
	short := slices.DeleteFunc(slices.Clone(served), func(port int) bool { return !isShort(port) })
	shortage := "too few healthy targets"
	otherwise := "If fewer are enough, set waitForHealthy.minTargets to their number"
	if slices.ContainsFunc(short, func(port int) bool { return slices.Contains(timeout.Dead, port) }) {
		shortage = "no healthy target"
		otherwise = "If you mean to stop the traffic, set waitForHealthy to {minTargets: 0}"
	}
	stays := "The run removes nothing more"
	if len(kept) > 0 {
		stays = "Kept, and not removed: " + w.Secrets.Redact(input.Enumerate(kept))
	}
	return fmt.Errorf("port %s served before this run, and has %s with this change: %w\n%s. "+
		"Revert the change or fix the servers, and run `pulumi up` again. %s",
		input.Enumerate(short), shortage, err, stays, otherwise)
}
