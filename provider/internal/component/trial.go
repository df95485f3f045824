package component

import (
	"errors"
	"fmt"
	"sync"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// trials lets a load balancer run one trial at a time, so that a single free service is room enough.
type trials struct {
	turn   sync.Mutex
	failed bool
}

// tryChange runs just before the engine changes a service. It fails unless the targets pass the new service's trials.
func (b *builder) tryChange(service spec.Service) error {
	if !b.keepsLoadBalancer() {
		return nil
	}
	return b.try(service)
}

// tryBeforeReplacement tries the changed services on a load balancer that is to be replaced, while it still serves.
func (b *builder) tryBeforeReplacement() error {
	if b.plan.SurvivingLoadBalancer() != nil {
		return nil
	}
	for _, service := range b.spec.Listeners {
		if err := b.try(service); err != nil {
			return custom.Redact(b.report, err)
		}
	}
	return nil
}

func (b *builder) try(service spec.Service) error {
	port, temporary := service.ListenPort.Value, b.plan.TrialsOf(service)
	if len(temporary) == 0 {
		return nil
	}
	if b.ctx.DryRun() {
		report := b.report.Branch()
		report.Note(input.Meta{}, "the change to port %d is tried first on a temporary service, "+
			"which forwards nothing.", port)
		return b.show(report)
	}

	b.trials.turn.Lock()
	defer b.trials.turn.Unlock()
	if b.trials.failed {
		return fmt.Errorf("port %d is left as it was, since the change to another port has failed its trial", port)
	}
	watch := b.run.Watch(b.project, b.plan.Own.ID)
	trial := health.Trial{
		Owner:    b.plan.Record.Owner,
		Wait:     b.spec.WaitForHealthy.Value,
		Baseline: b.plan.Baselines(watch.Leaving())[port],
	}
	for _, trial.Service = range temporary {
		if err := trial.Run(b.ctx.Context(), watch); err != nil {
			b.trials.failed = true
			return explainTrial(port, err)
		}
	}
	return nil
}

// tryNewProtocol is tryChange for a service that the engine is to replace, which it deletes before it calls any hook.
func (b *builder) tryNewProtocol(service spec.Service) error {
	if !b.plan.NewProtocols.Has(spec.ServiceOn(service.ListenPort.Value)) {
		return nil
	}
	return custom.Redact(b.report, b.tryChange(service))
}

func explainTrial(port int, err error) error {
	timeout, timedOut := errors.AsType[health.TimeoutError](err)
	if !timedOut {
		return fmt.Errorf("port %d is left as it was, since its change could not be tried: %w", port, err)
	}
	otherwise := "If fewer targets are enough, set waitForHealthy.minTargets to their number"
	if len(timeout.Dead) > 0 {
		otherwise = "If the servers can follow only after the change, set waitForHealthy to {minTargets: 0}, " +
			"which interrupts traffic"
	}
	return fmt.Errorf("services: port %d is left as it was, since its change has failed its trial: %w\n"+
		"Correct the service or the servers, and run `pulumi up` again. %s", port, err, otherwise)
}
