package create_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestEachKindOfTargetReplacesTheDefaultSelector(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 0))
	c.Network = c.AddHybridNetwork()
	c.SubnetID = c.Subnet("10.1.1.0/24")
	first, second := c.AddNode("cp-1", "control-plane"), c.AddNode("worker-1", "worker")
	c.AddDedicatedServer("203.0.113.7")
	c.AddDedicatedServer("2001:db8:7::2")
	cases := map[string]struct {
		in   Inputs
		want []string
	}{
		"selectors": {
			Inputs{"labelSelectors": []string{"role=worker", "role in (edge,gateway),!drained"}},
			[]string{"private role=worker", "private !drained,role in (edge,gateway)"},
		},
		"servers":   {Inputs{"serverIds": IDTexts(first, second)}, []string{"private " + IDText(first), "private " + IDText(second)}},
		"dedicated": {Inputs{"targetIps": []string{"10.1.9.5", "203.0.113.7", "2001:db8:7::2"}}, []string{"10.1.9.5", "203.0.113.7", "2001:db8:7::2"}},
		"no-network": {
			Inputs{"subnetId": nil, "labelSelectors": []string{"role=worker"}, "serverIds": IDTexts(first), "targetIps": []string{"203.0.113.7"}},
			[]string{"role=worker", IDText(first), "203.0.113.7"},
		},
		"with-control-planes": {
			Inputs{"role": "ingress", "includeControlPlanes": true, "serverIds": IDTexts(second)},
			[]string{"private " + IDText(second), "private " + DefaultSelector},
		},
		"empty-lists": {
			Inputs{"labelSelectors": []string{}, "serverIds": []string{}, "targetIps": []string{}},
			[]string{"private " + DefaultSelector},
		},
	}
	s := c.NewStack()
	all := Resources{}
	for name, tc := range cases {
		tc.in["name"] = name
		all[name] = c.Component(tc.in)
	}
	s.DeclareAll(all)

	s.Up("--skip-preview=false")

	for name, tc := range cases {
		assert.ElementsMatch(t, tc.want, c.LoadBalancer(name).Routes(), name)
	}
	assert.Equal(t, []int64{second}, c.LoadBalancer("selectors").Servers())
	assert.Empty(t, c.LoadBalancer("no-network").PrivateNet)
	s.AssertSettled("--refresh")
}
