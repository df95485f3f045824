package guard

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	p "github.com/pulumi/pulumi-go-provider"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func awaitHealth(ctx context.Context, step step, retired spec.Parts) error {
	wait := step.Inputs.Wait.Value
	timeout, err := time.ParseDuration(wait.Timeout.Value)
	if err != nil {
		return err
	}
	deadline := time.Now().Add(timeout)

	for polls := 0; ; polls++ {
		lb, err := step.Project.Current(ctx, spec.ID(step.Inputs.LoadBalancerID.Value))
		if err != nil {
			return fmt.Errorf("waitForHealthy: %w", err)
		}

		h := healthOf(lb, retired)
		progress := fmt.Sprintf("%d of the %d targets needed are healthy", h.healthy(), wait.MinTargets.Value)
		switch left := time.Until(deadline); {
		case h.healthy() >= wait.MinTargets.Value:
			return nil
		case left <= 0:
			return fmt.Errorf("waitForHealthy: after %s, %s.%s\nNothing is torn down, and the next `pulumi up` waits again",
				timeout, progress, h.explain(ctx, step.Project))
		default:
			p.GetLogger(ctx).InfoStatus(step.Report.Redact(fmt.Sprintf("waiting: %s, %s left", progress, left.Round(time.Second))))
			if err := cloud.Sleep(ctx, min(left, pause(polls, step.Project.ShortOfRequests()))); err != nil {
				return fmt.Errorf("waitForHealthy: %w", err)
			}
		}
	}
}

// pause keeps polling to a tenth of the rate limit's refill after the first few looks, and backs
// off further when the project is short of requests.
func pause(polls int, shortOfRequests bool) time.Duration {
	if shortOfRequests {
		return 30 * time.Second
	}
	return time.Duration(min(polls+1, 10)) * time.Second
}

// health is the status of each server or address on each port that counts.
type health struct {
	ports   []int
	targets []hcloud.LoadBalancerTarget
}

func healthOf(lb *hcloud.LoadBalancer, retired spec.Parts) health {
	var h health
	for _, service := range spec.PartsOf(lb).Without(retired).Where(spec.Part.IsService) {
		h.ports = append(h.ports, service.Port())
	}
	var seen []spec.Target
	for _, entry := range lb.Targets {
		resolved := []hcloud.LoadBalancerTarget{entry}
		if entry.Type == spec.SelectorTarget {
			resolved = entry.Targets
		}
		for _, target := range resolved {
			if !retired.Has(spec.TargetOf(entry).Part()) && !spec.TargetOf(target).In(seen) {
				seen, h.targets = append(seen, spec.TargetOf(target)), append(h.targets, target)
			}
		}
	}
	return h
}

func (h health) healthy() (count int) {
	for _, target := range h.targets {
		if len(h.ports) > 0 && len(h.failures(target)) == 0 {
			count++
		}
	}
	return count
}

// failures gives Hetzner's reason for each port on which target does not pass.
func (h health) failures(target hcloud.LoadBalancerTarget) (reasons []string) {
	for _, port := range h.ports {
		status := hcloud.LoadBalancerTargetHealthStatus{Status: hcloud.LoadBalancerTargetHealthStatusStatusUnknown}
		for _, reported := range target.HealthStatus {
			if reported.ListenPort == port {
				status = reported
			}
		}
		if status.Status == hcloud.LoadBalancerTargetHealthStatusStatusHealthy {
			continue
		}
		reason := fmt.Sprintf("port %d is %s", port, status.Status)
		if status.Detail != nil {
			reason += fmt.Sprintf(" (%s)", *status.Detail)
		}
		if status.HTTPStatusCode != nil {
			reason += fmt.Sprintf(" with HTTP status %d", *status.HTTPStatusCode)
		}
		reasons = append(reasons, reason)
	}
	return reasons
}

func (h health) explain(ctx context.Context, project *cloud.Project) string {
	if len(h.ports) == 0 {
		return " The load balancer has no service."
	}
	text := fmt.Sprintf(" The load balancer has %d in all.", len(h.targets))
	for _, target := range h.targets {
		reasons := h.failures(target)
		if len(reasons) == 0 {
			continue
		}
		name := spec.TargetOf(target).String()
		if target.Type == spec.ServerTarget {
			name = project.DescribeServer(ctx, target.Server.Server.ID)
		}
		text += "\n  - " + name + ": " + strings.Join(reasons, ", ")
	}
	return text
}
