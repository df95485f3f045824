// Package settings writes the values that a stack's state holds and the cloud does not, because
// a run ended between a write and its record. The types take the properties of hcloud's resources.
package settings

import (
	"context"
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// All are the settings of one component.
type All struct {
	LoadBalancer LoadBalancer `pulumi:"loadBalancer"`
	Services     []Service    `pulumi:"services"`
	RecordSets   []RecordSet  `pulumi:"recordSets"`
}

// From picks from a resource's properties those that T has.
func From[T any](properties resource.PropertyMap) T {
	values, _ := input.Decode[T](resource.FromResourcePropertyMap(properties))
	return values
}

// A Write changes the cloud, and waits for its action to end.
type Write func(context.Context, *cloud.Project) error

// Apply makes writes in turn. They must be safe to repeat.
func Apply(ctx context.Context, project *cloud.Project, writes ...Write) error {
	for _, write := range writes {
		if err := project.Retry(ctx, func() error { return write(ctx, project) }); err != nil {
			return err
		}
	}
	return nil
}

// Restore gives the cloud these settings.
func (a All) Restore(ctx context.Context, project *cloud.Project, loadBalancerID int64) error {
	return project.Retry(ctx, func() error {
		writes, err := a.Missing(ctx, project, loadBalancerID)
		for i := 0; i < len(writes) && err == nil; i++ {
			err = writes[i](ctx, project)
		}
		return err
	})
}

// Missing reads the cloud, and returns the writes that would give it these settings.
func (a All) Missing(ctx context.Context, project *cloud.Project, loadBalancerID int64) ([]Write, error) {
	lb, err := project.Current(ctx, loadBalancerID)
	if errors.Is(err, cloud.ErrGone) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}

	writes := a.LoadBalancer.Missing(lb)
	for _, service := range a.Services {
		if live := cloud.ServiceOn(lb, service.ListenPort); live != nil && !service.matches(live) {
			writes = append(writes, service.Write(lb))
		}
	}
	for _, set := range a.RecordSets {
		missing, err := set.missing(ctx, project)
		if err != nil {
			return nil, err
		}
		writes = append(writes, missing...)
	}
	return writes, nil
}

func sameMembers(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
