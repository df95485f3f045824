package component

import (
	"context"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/settings"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// recordedSettings are the children's outputs. Unlike the spec, those show what a transform has done.
// They are not set if a preview, or --target, leaves one unknown.
func (b *builder) recordedSettings(made *parts) (input.Field[settings.All], error) {
	lb := pulumi.Map{
		"name": made.lb.Name, "loadBalancerType": made.lb.LoadBalancerType, "algorithm": made.lb.Algorithm, "deleteProtection": made.lb.DeleteProtection,
	}
	// The state's labels may be ignored and out of date then.
	if !b.labelsAreLive() {
		lb["labels"] = made.lb.Labels
	}
	var services, recordSets pulumi.Array
	for _, child := range b.children {
		switch c := child.(type) {
		case *hcloud.LoadBalancerService:
			services = append(services, serviceOutputs(c))
		case *hcloud.ZoneRrset:
			recordSets = append(recordSets, pulumi.Map{"zone": c.Zone, "name": c.Name, "type": c.Type, "ttl": c.Ttl, "labels": c.Labels, "records": c.Records})
		}
	}

	outputs, err := await[map[string]any](b.ctx, pulumi.Map{"loadBalancer": lb, "services": services, "recordSets": recordSets}.ToMapOutput())
	if outputs.Unknown || err != nil {
		return input.Field[settings.All]{}, err
	}
	recorded, _ := input.Decode[settings.All](input.Encode(outputs.Value))
	return input.Of(recorded, outputs.Mark), nil
}

func serviceOutputs(service *hcloud.LoadBalancerService) pulumi.MapOutput {
	return service.Protocol.ApplyT(func(protocol string) pulumi.MapOutput {
		outputs := pulumi.Map{
			"listenPort": service.ListenPort, "protocol": service.Protocol, "destinationPort": service.DestinationPort,
			"proxyprotocol": service.Proxyprotocol, "healthCheck": service.HealthCheck,
		}
		// A preview takes an absent output for an unknown one.
		if protocol != string(spec.TCP) {
			outputs["http"] = service.Http
		}
		return outputs.ToMapOutput()
	}).(pulumi.MapOutput)
}

// regainRoom cannot wait for the guard: if a run chose a smaller type and never recorded that, the
// services and targets would not fit.
func (b *builder) regainRoom(ctx context.Context, made *parts) error {
	recorded, err := await[string](b.ctx, made.lb.LoadBalancerType)
	if err != nil || !b.findings.Outgrown || recorded.Value != b.spec.Type.Value {
		return err
	}
	return settings.All{LoadBalancer: settings.LoadBalancer{Type: recorded.Value}}.Restore(ctx, b.project, b.findings.KeptID())
}
