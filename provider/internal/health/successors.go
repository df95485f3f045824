package health

import (
	"context"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	p "github.com/pulumi/pulumi-go-provider"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// AwaitSuccessors polls while a port's only healthy targets are retired, and others are being probed. It waits no longer
// than a sound target needs to pass, and returns the ports that are then about to lose their last healthy target.
func AwaitSuccessors(ctx context.Context, project *cloud.Project, id int64, retired spec.Parts) ([]int, error) {
	start := time.Now()
	for polls := 0; ; polls++ {
		lb, err := project.Current(ctx, id)
		if err != nil {
			return nil, err
		}
		ports, patience := servedOnlyBy(retired, lb)
		left := patience - time.Since(start)
		if left <= 0 {
			return ports, nil
		}
		p.GetLogger(ctx).InfoStatusf("waiting: the old targets stay until a new one is healthy, %s left", left.Round(time.Second))
		if err := cloud.Sleep(ctx, min(left, pause(polls, project.ShortOfRequests()))); err != nil {
			return nil, err
		}
	}
}

// servedOnlyBy returns the ports that stay and depend on retired targets, and how long their checks
// take to pass another. That is zero if lb has no other.
func servedOnlyBy(retired spec.Parts, lb *hcloud.LoadBalancer) (ports []int, patience time.Duration) {
	for _, service := range lb.Services {
		port, check := service.ListenPort, service.HealthCheck
		all, staying := Condition{Ports: []int{port}}.on(lb), Condition{Ports: []int{port}, Retired: retired}.on(lb)
		if retired.Has(spec.ServiceOn(port)) || all.healthy() == 0 || staying.healthy() > 0 {
			continue
		}
		ports = append(ports, port)
		if len(staying.targets) > 0 {
			patience = max(patience, time.Duration(check.Retries)*check.Interval+check.Timeout)
		}
	}
	return ports, patience
}
