package record

import (
	"context"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// rememberAttempts notes the declared names that the cloud lacks, before the run makes them.
func (m *Memory) rememberAttempts(ctx context.Context, project *cloud.Project, lb *hcloud.LoadBalancer, s *spec.Spec) error {
	var zoneName string
	if s.DNSZone.Known() {
		zone, err := project.Zone(ctx, s.DNSZone.Value)
		if zone == nil && err == nil {
			project.Forget() // This run may have made it.
			zone, err = project.Zone(ctx, s.DNSZone.Value)
		}
		if err != nil {
			return err
		}
		if zone != nil && zone.Mode == hcloud.ZoneModePrimary {
			zoneName = zone.Name
		}
	}
	if lb != nil && len(s.Replacing(lb)) > 0 {
		lb = nil
	}

	var missing []spec.Name
	for _, name := range s.Names(zoneName) {
		exists, err := project.HasName(ctx, m.Owner, lb, name)
		if err != nil {
			return err
		}
		if !exists {
			missing = append(missing, name)
		}
	}
	m.Attempts = m.Attempts.Then(missing)
	return nil
}
