package record

import (
	"context"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// rememberAdoption follows the adopt input. The snapshot is taken anew until the load balancer has
// the owner label, and is final from then on. Preflight refuses an input that m.Adopt does not repeat.
func (m *Memory) rememberAdoption(ctx context.Context, project *cloud.Project, all []*hcloud.LoadBalancer, adopt input.Field[string]) error {
	own, wanted := m.Find(all, ""), adopt.Value
	named := cloud.Find(all, func(lb *hcloud.LoadBalancer) bool { return spec.FormatID(lb.ID) == wanted || lb.Name == wanted })
	switch {
	case adopt.Unknown:
	case own.Proof == Labelled:
		if !adopt.Set || named == own.LoadBalancer {
			m.Adopt = wanted
		}
	case !adopt.Set:
		if m.Adopt != "" {
			m.Adopt, m.Adopted = "", nil
		}
	case wanted != m.Adopt:
		m.Adopt, m.Adopted = "", nil
		return m.adopt(ctx, project, named, wanted)
	default:
		// If it is gone it is made again. A stranger that took its name is not adopted in its place.
		return m.adopt(ctx, project, own.LoadBalancer, wanted)
	}
	return nil
}

func (m *Memory) adopt(ctx context.Context, project *cloud.Project, lb *hcloud.LoadBalancer, wanted string) error {
	if lb == nil {
		return nil
	}
	var subnetID string
	for _, attached := range lb.PrivateNet {
		network, err := project.Network(ctx, attached.Network.ID)
		if network == nil {
			return err
		}
		for _, subnet := range network.Subnets {
			if subnet.IPRange.Contains(attached.IP) {
				subnetID = spec.Subnet{NetworkID: network.ID, Range: cloud.Prefix(subnet.IPRange)}.String()
			}
		}
	}
	m.Adopt, m.Adopted = wanted, spec.Adopt(lb, subnetID)
	return nil
}
