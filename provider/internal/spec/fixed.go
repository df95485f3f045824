package spec

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// A Fixed input is one that Hetzner cannot change on an existing load balancer.
type Fixed struct {
	input.Field[string]
	// Live is the value that the existing load balancer has.
	Live string
}

// Replacing returns the inputs that force lb to be replaced, or that might because they are unknown.
func (s *Spec) Replacing(lb *hcloud.LoadBalancer) []Fixed {
	if lb == nil {
		return nil
	}
	return slices.DeleteFunc([]Fixed{
		{s.Location, lb.Location.Name},
		{s.PrimaryIPv4ID, FormatID(lb.PublicNet.IPv4.ID)},
		{s.PrimaryIPv6ID, FormatID(lb.PublicNet.IPv6.ID)},
	}, func(f Fixed) bool {
		// A protected load balancer is never replaced, so an unknown input cannot force that.
		return !f.Set || Is(f.Field, f.Live) || f.Unknown && lb.Protection.Delete
	})
}
