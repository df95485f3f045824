package health

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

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

// Explain completes the error of a wait for ports that served with what was kept, and the ways on.
func Explain(err error, served []int, kept spec.Parts) error {
	timeout, timedOut := errors.AsType[TimeoutError](err)
	if !timedOut {
		return err
	}
	broken := slices.DeleteFunc(slices.Clone(served), func(port int) bool { return !slices.Contains(timeout.Dead, port) })
	if len(broken) == 0 {
		return fmt.Errorf("waitForHealthy: %w\nNothing is torn down, and the next `pulumi up` waits again", err)
	}
	stays := "Nothing was removed"
	if len(kept) > 0 {
		stays = "Kept, and not removed: " + input.Enumerate(kept)
	}
	return fmt.Errorf("port %s served before this run, and has no healthy target with this change: %w\n%s. "+
		"Revert the change or fix the servers, and run `pulumi up` again. If you mean to stop the traffic, set waitForHealthy to {minTargets: 0}",
		input.Enumerate(broken), err, stays)
}
