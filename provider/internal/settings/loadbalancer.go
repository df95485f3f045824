package settings

import (
	"context"
	"maps"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// LoadBalancer has what changes in place. What is empty or nil stays as it is.
type LoadBalancer struct {
	Name      string            `pulumi:"name"`
	Type      string            `pulumi:"loadBalancerType"`
	Protected *bool             `pulumi:"deleteProtection"`
	Labels    map[string]string `pulumi:"labels"`
	Algorithm struct {
		Type hcloud.LoadBalancerAlgorithmType `pulumi:"type"`
	} `pulumi:"algorithm"`
}

// Shared returns the settings that other has too.
func (l LoadBalancer) Shared(other LoadBalancer) (shared LoadBalancer) {
	shared.Name, shared.Type, shared.Algorithm = ifEqual(l.Name, other.Name), ifEqual(l.Type, other.Type), ifEqual(l.Algorithm, other.Algorithm)
	if other.Protected != nil && holds(l.Protected, *other.Protected) {
		shared.Protected = l.Protected
	}
	if maps.Equal(l.Labels, other.Labels) {
		shared.Labels = l.Labels
	}
	return shared
}

// Missing returns the writes that would give lb these settings.
func (l LoadBalancer) Missing(lb *hcloud.LoadBalancer) (writes []Write) {
	if labels := l.labelsFor(lb); differs(l.Name, lb.Name) || labels != nil && !maps.Equal(labels, lb.Labels) {
		writes = append(writes, func(ctx context.Context, p *cloud.Project) error {
			_, _, err := p.Client.LoadBalancer.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Name: l.Name, Labels: labels})
			return err
		})
	}
	if differs(l.Type, lb.LoadBalancerType.Name) {
		writes = append(writes, func(ctx context.Context, p *cloud.Project) error {
			change := hcloud.LoadBalancerChangeTypeOpts{LoadBalancerType: &hcloud.LoadBalancerType{Name: l.Type}}
			return p.Await(ctx)(p.Client.LoadBalancer.ChangeType(ctx, lb, change))
		})
	}
	if differs(l.Algorithm.Type, lb.Algorithm.Type) {
		writes = append(writes, func(ctx context.Context, p *cloud.Project) error {
			return p.Await(ctx)(p.Client.LoadBalancer.ChangeAlgorithm(ctx, lb, hcloud.LoadBalancerChangeAlgorithmOpts{Type: l.Algorithm.Type}))
		})
	}
	if !holds(l.Protected, lb.Protection.Delete) {
		writes = append(writes, func(ctx context.Context, p *cloud.Project) error {
			return p.Await(ctx)(p.Client.LoadBalancer.ChangeProtection(ctx, lb, hcloud.LoadBalancerChangeProtectionOpts{Delete: l.Protected}))
		})
	}
	return writes
}

// labelsFor keeps the cloud controller's label, since Hetzner replaces all labels at once.
func (l LoadBalancer) labelsFor(lb *hcloud.LoadBalancer) map[string]string {
	labels := maps.Clone(l.Labels)
	if uid := lb.Labels[spec.ControllerLabel]; labels != nil && uid != "" {
		labels[spec.ControllerLabel] = uid
	}
	return labels
}

func differs[T ~string](want, live T) bool { return want != "" && want != live }

func ifEqual[T comparable](a, b T) (shared T) {
	if a == b {
		return a
	}
	return shared
}

// holds reports whether live is as wanted. Nil wants nothing.
func holds[T comparable](want *T, live T) bool { return want == nil || *want == live }
