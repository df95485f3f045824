package spec_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func adoptingEndpoint(t *testing.T, role string, adopted *spec.Adopted) input.Field[string] {
	t.Helper()
	s, report := spec.Parse(property.NewMap(map[string]property.Value{
		"clusterName": property.New("prod"), "adopt": property.New("old"), "hostname": property.New("example.com"),
		"role": property.New(role), "defaultServices": property.New(false),
	}), adopted)
	require.NoError(t, report.Err())
	s.Undeclared = adopted.Services
	return s.Outputs(spec.Deployed{}).Endpoint
}

func TestTheEndpointOfAnAdoptedLoadBalancerIsOnAPortThatItServes(t *testing.T) {
	for name, tc := range map[string]struct {
		role     string
		forwards [][2]int
		want     string
	}{
		"the role's port": {"control-plane", [][2]int{{443, 6443}, {6443, 7443}}, "https://example.com:6443"},
		"forwards to it":  {"combined", [][2]int{{443, 443}, {8443, 6443}}, "https://example.com:8443"},
		"else 443":        {"control-plane", [][2]int{{22, 22}, {443, 443}, {3988, 3988}}, "https://example.com"},
		"else the lowest": {"ingress", [][2]int{{80, 30080}, {8080, 8080}}, "http://example.com"},
		"none yet":        {"ingress", nil, "https://example.com"},
	} {
		lb := &hcloud.LoadBalancer{
			ID: 7, LoadBalancerType: &hcloud.LoadBalancerType{}, PublicNet: hcloud.LoadBalancerPublicNet{Enabled: true},
		}
		for _, ports := range tc.forwards {
			service := hcloud.LoadBalancerService{Protocol: "tcp", ListenPort: ports[0], DestinationPort: ports[1]}
			lb.Services = append(lb.Services, service)
		}
		assert.Equal(t, input.Of(tc.want), adoptingEndpoint(t, tc.role, spec.Adopt(lb, "")), name)
	}
	endpoint := adoptingEndpoint(t, "control-plane", spec.Unseen())
	assert.True(t, endpoint.Unknown, "before the load balancer has been read")
}
