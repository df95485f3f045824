package cloud

import (
	"context"
	"fmt"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// DescribeServer names a server in a message. It gives only the ID if the server cannot be read.
func (p *Project) DescribeServer(ctx context.Context, id int64) string {
	if server, _ := p.Server(ctx, id); server != nil {
		return fmt.Sprintf("server %q (ID %d)", server.Name, id)
	}
	return fmt.Sprintf("server %d", id)
}

// DescribeTarget names a target in a message.
func (p *Project) DescribeTarget(ctx context.Context, target spec.Target) string {
	if target.Kind == spec.ServerTarget {
		return p.DescribeServer(ctx, spec.ID(target.Value))
	}
	return target.String()
}

// DescribeLoadBalancer names a load balancer in a message.
func DescribeLoadBalancer(lb *hcloud.LoadBalancer) string {
	return fmt.Sprintf("load balancer %q (ID %d)", lb.Name, lb.ID)
}
