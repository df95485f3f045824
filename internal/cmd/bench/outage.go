package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
)

// The health check has the shortest interval that Hetzner allows, and the default number of retries.
const (
	probeInterval = 3 * time.Second
	probesToPass  = 3
)

// printOutages makes each interrupting change under steady requests.
func printOutages(ctx context.Context, actionTime time.Duration) error {
	// The same scene gives the same IDs, so the inputs that are made for one project fit the next.
	scene := newServingProject()
	defer scene.Close()

	fmt.Printf("\nTraffic lost, with actions of %s and a probe every %s. One run each.\n\n", actionTime, probeInterval)
	fmt.Println("| Change | Actions in a row | Floor | Lost | ÷ floor |\n| --- | --- | --- | --- | --- |")
	for _, change := range interruptions(scene) {
		var lost time.Duration
		p := newServingProject()
		err := p.withStack(func(stack *sandbox.Stack) (err error) {
			lost, err = change.measure(ctx, p, stack, actionTime)
			return err
		})
		p.Close()
		if err != nil {
			return fmt.Errorf("%s: %w", change.name, err)
		}
		floor := change.floor(actionTime).Seconds()
		fmt.Printf("| %s | %s | %.1f s | %.2f s | %.2f |\n", change.name, strings.Join(change.actions, ", "), floor, lost.Seconds(), lost.Seconds()/floor)
	}
	return nil
}

// floor is the least that any client could lose. The simulator makes a change when its action starts, and probes
// a new target at once, so the last action and the first probe take no time.
func (i interruption) floor(actionTime time.Duration) time.Duration {
	return time.Duration(len(i.actions)-1)*actionTime + (probesToPass-1)*probeInterval
}

func (i interruption) measure(ctx context.Context, p project, stack *sandbox.Stack, actionTime time.Duration) (time.Duration, error) {
	if err := deploy(ctx, stack, p.ingress(i.from, i.subnets[0])); err != nil {
		return 0, err
	}
	url := cmp.Or(i.privateURL, "http://"+p.LoadBalancers()[0].PublicNet.IPv4.IP)
	if err := visitor.Await(ctx, p.DialContext, url); err != nil {
		return 0, err
	}

	p.SetActionTime(actionTime)
	requests := visitor.Start(p.DialContext, url)
	defer requests.Stop()
	err := deploy(ctx, stack, p.ingress(i.to, i.subnets[1]))
	if err == nil && i.afterUp != nil {
		err = i.afterUp(ctx, p)
	}
	if err == nil {
		err = visitor.Await(ctx, p.DialContext, url)
	}
	report := requests.Stop()
	if err == nil && (report.Down || len(report.Failures) == 0) {
		err = errors.New("there was no outage with an end: " + report.String())
	}
	return report.Lost, err
}
