package cloud

import (
	"context"
	"fmt"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// DescribeServer names a server in a message, as well as it can.
func (p *Project) DescribeServer(ctx context.Context, id int64) string {
	if server, _ := p.Server(ctx, id); server != nil {
		return fmt.Sprintf("server %q (ID %d)", server.Name, id)
	}
	return fmt.Sprintf("server %d", id)
}

// Conceal keeps the targets that one component has as secrets out of the messages of all others. p may be nil.
func (p *Project) Conceal(targets ...input.Field[string]) {
	for _, target := range targets {
		if p != nil && target.Secret {
			p.secrets.Conceal(target.Value)
		}
	}
}

// DescribeTarget names a target in a message.
func (p *Project) DescribeTarget(ctx context.Context, target spec.Target) string {
	if target.Kind == spec.ServerTarget {
		return p.DescribeServer(ctx, spec.ID(target.Value))
	}
	return p.secrets.Redact(target.String())
}

// DescribeLoadBalancer names a load balancer in a message.
func DescribeLoadBalancer(lb *hcloud.LoadBalancer) string {
	return fmt.Sprintf("load balancer %q (ID %d)", lb.Name, lb.ID)
}
