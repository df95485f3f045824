package plan_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestAnnotationsDescribeTheLoadBalancerThatIsHandedOver(t *testing.T) {
	for name, tc := range map[string]struct {
		in   inputs
		want map[string]string
	}{
		"defaults":   {nil, map[string]string{"use-private-ip": "true", "private-ipv4": "10.0.1.253"}},
		"no network": {inputs{"subnetId": nil}, map[string]string{"use-private-ip": "false"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := plantest.NewCluster(t, 1, 2)
			made := c.Plan(plantest.Merged(inputs{"role": "ingress", "cloudControllerManaged": true}, tc.in))

			outputs := made.Spec.Outputs(spec.Deployed{
				ID: input.Of("7"), Location: input.Of(made.Record.Location), PrivateIP: input.Of("10.0.1.253"),
				IPv4: input.Of("192.0.2.1"), IPv6: input.Of("2001:db8::1"),
			})

			maps.Copy(tc.want, map[string]string{
				"name": "prod-ingress", "location": "fsn1", "type": "lb11", "algorithm-type": "round_robin",
				"disable-public-network": "false", "disable-private-ingress": "true",
			})
			want := map[string]string{}
			for key, value := range tc.want {
				want["load-balancer.hetzner.cloud/"+key] = value
			}
			assert.Equal(t, want, outputs.ServiceAnnotations.Value)
			assert.Equal(t, tc.want["private-ipv4"], outputs.PrivateIP.Value)
			assert.Equal(t, spec.Parts{spec.TheLoadBalancer}, made.Declared.Value, "no service and no target")
			assert.True(t, made.Spec.DeleteProtection.Value, "or deleting the Service would delete it")
		})
	}
}
