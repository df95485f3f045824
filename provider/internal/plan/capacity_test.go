package plan

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestWhatMustGoFirst(t *testing.T) {
	lb := &hcloud.LoadBalancer{
		Services: []hcloud.LoadBalancerService{
			{ListenPort: 22}, {ListenPort: 443, HTTP: hcloud.LoadBalancerServiceHTTP{RedirectHTTP: true}},
		},
		Targets: []hcloud.LoadBalancerTarget{
			{
				Type: spec.SelectorTarget, LabelSelector: &hcloud.LoadBalancerTargetLabelSelector{Selector: "a"},
				Targets: make([]hcloud.LoadBalancerTarget, 10),
			},
			{Type: spec.IPTarget, IP: &hcloud.LoadBalancerTargetIP{IP: "203.0.113.7"}},
		},
	}
	retired := spec.ServicesAndTargetsOf(lb)
	ssh, redirect, selector, public := retired[0], retired[1], retired[2], retired[3]

	for name, tc := range map[string]struct {
		declared spec.Spec
		need     Load
		want     spec.Parts
		crowded  bool
	}{
		"everything fits exactly": {spec.Spec{}, Load{Services: 3, Targets: 14}, spec.Parts{}, false},
		"one service too many":    {spec.Spec{}, Load{Services: 4}, spec.Parts{ssh, redirect}, false},
		"one target too many":     {spec.Spec{}, Load{Targets: 15}, spec.Parts{selector, public}, true},
		"port 80 is needed": {
			spec.Spec{Listeners: []spec.Service{{ListenPort: input.Of(80)}}}, Load{}, spec.Parts{redirect}, false,
		},
		"going private": {
			spec.Spec{Args: spec.Args{PublicInterface: input.Of(false)}}, Load{}, spec.Parts{public}, false,
		},
	} {
		parts, crowded := removedFirst(&tc.declared, lb, retired, tc.need, Load{Services: 5, Targets: 25})
		assert.Equal(t, tc.want, parts, name)
		assert.Equal(t, tc.crowded, crowded, name)
	}
}
