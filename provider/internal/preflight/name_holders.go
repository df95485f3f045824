package preflight

import (
	"context"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// holdersElsewhere returns the owner labels of the components in other stacks that manage any of sets. A set that a
// component has taken over has no label, so the owners of the load balancers that it points to count as well.
func (c check) holdersElsewhere(ctx context.Context, sets []*hcloud.ZoneRRSet) ([]string, error) {
	lbs, err := c.project.LoadBalancers(ctx)
	var owners []string
	for _, set := range sets {
		for _, lb := range lbs {
			if cloud.PointsTo(set, lb) {
				owners = append(owners, lb.Labels[spec.OwnerLabel])
			}
		}
		owners = append(owners, strings.TrimSuffix(set.Labels[spec.OwnerLabel], spec.PublisherSuffix))
	}
	return slices.DeleteFunc(owners, func(owner string) bool {
		return owner == "" || owner == c.Record.Owner || c.request.State.HasOwner(owner)
	}), err
}

// consentsToTakeFrom reports whether adoptFrom names one of holders, or is not known yet.
func (c check) consentsToTakeFrom(holders []string) bool {
	from := strings.TrimSuffix(strings.ToLower(c.Spec.AdoptFrom.Value), spec.PublisherSuffix)
	return c.Spec.AdoptFrom.Unknown || slices.Contains(holders, from)
}
