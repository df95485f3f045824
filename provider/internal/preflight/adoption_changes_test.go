package preflight

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestWhichLoadBalancersServeOtherThanTheAPI(t *testing.T) {
	type labels = map[string]string
	for name, tc := range map[string]struct {
		labels       labels
		destinations []int
		want         bool
	}{
		"labelled as ingress":         {labels{"role": "ingress"}, nil, true},
		"the cloud controller's":      {labels{spec.ControllerLabel: "a1b2c3"}, nil, true},
		"web ports":                   {nil, []int{30080, 30443}, true},
		"a role that is none of ours": {labels{"role": "edge"}, []int{80}, true},
		"bare":                        {nil, nil, false},
		"forwarding to the API":       {nil, []int{80, 6443}, false},
		"labelled as the API's":       {labels{"role": "control-plane"}, []int{443}, false},
	} {
		lb := &hcloud.LoadBalancer{Labels: tc.labels}
		for _, port := range tc.destinations {
			lb.Services = append(lb.Services, hcloud.LoadBalancerService{DestinationPort: port})
		}
		assert.Equal(t, tc.want, servesOtherThanAPI(lb), name)
	}
}
