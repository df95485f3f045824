package preflight_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestAPoolsLocationsAreChecked(t *testing.T) {
	for name, tc := range map[string]struct {
		in   inputs
		want []string
	}{
		"no location": {inputs{"locations": []string{}}, []string{"locations: is empty"}},
		"locations outside the subnet's zone": {
			inputs{"locations": []string{"fsn1", "ash", "mars"}},
			[]string{"locations[1]: ash is in network zone us-east", `locations[2]: "mars" is not`},
		},
		"every location on standby": {
			inputs{"locations": []string{"fsn1", "nbg1"}, "standbyLocations": []string{"fsn1", "nbg1"}},
			[]string{"standbyLocations: has every one of locations"},
		},
		"a standby location that is not in the pool": {
			inputs{"locations": []string{"fsn1", "nbg1"}, "standbyLocations": []string{"hel1"}},
			[]string{"standbyLocations[0]: hel1 is not among locations"},
		},
		"a location outside the network's zone": {
			inputs{"locations": []string{"fsn1", "ash"}, "subnetId": nil, "network": "prod"},
			[]string{"locations[1]: ash is in network zone us-east"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := plantest.NewCluster(t, 0, 2, "10.0.1.0/24", "10.0.2.0/24")
			request := c.Request(plantest.Merged(inputs{"role": "ingress", "hostname": "example.com"}, tc.in))
			pool, report := spec.ParsePool(request.Inputs)

			require.NoError(t, preflight.Locations(t.Context(), request, pool, report))

			plantest.AssertProblems(t, report, tc.want...)
		})
	}
}

func TestAPoolDoesNotTakeANameThatHasARecord(t *testing.T) {
	c := plantest.NewCluster(t, 0, 2)
	c.AddRecord(c.AddZone("example.com"), "taken", "A", "192.0.2.1")
	request := c.Request(inputs{
		"role": "ingress", "locations": []string{"fsn1"}, "hostname": "taken.example.com", "dnsZone": "example.com",
	})
	pool, report := spec.ParsePool(request.Inputs)

	_, err := preflight.PoolNames(t.Context(), run.New(nil), request, pool, []*hcloud.LoadBalancer{nil}, report)

	require.NoError(t, err)
	plantest.AssertProblems(t, report, "hostname: taken.example.com already has a record")
}
