package tests_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestEachKindOfTargetReplacesTheDefaultSelector(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 0))
	c.network = c.addHybridNetwork()
	c.subnetID = c.subnet("10.1.1.0/24")
	first, second := c.addNode("cp-1", "control-plane"), c.addNode("worker-1", "worker")
	c.AddDedicatedServer("203.0.113.7")
	c.AddDedicatedServer("2001:db8:7::2")
	cases := map[string]struct {
		in   inputs
		want []string
	}{
		"selectors": {
			inputs{"labelSelectors": []string{"role=worker", "role in (edge,gateway),!drained"}},
			[]string{"private role=worker", "private !drained,role in (edge,gateway)"},
		},
		"servers":   {inputs{"serverIds": idTexts(first, second)}, []string{"private " + idText(first), "private " + idText(second)}},
		"dedicated": {inputs{"targetIps": []string{"10.1.9.5", "203.0.113.7", "2001:db8:7::2"}}, []string{"10.1.9.5", "203.0.113.7", "2001:db8:7::2"}},
		"no-network": {
			inputs{"subnetId": nil, "labelSelectors": []string{"role=worker"}, "serverIds": idTexts(first), "targetIps": []string{"203.0.113.7"}},
			[]string{"role=worker", idText(first), "203.0.113.7"},
		},
		"with-control-planes": {
			inputs{"role": "ingress", "includeControlPlanes": true, "serverIds": idTexts(second)},
			[]string{"private " + idText(second), "private " + defaultSelector},
		},
		"empty-lists": {
			inputs{"labelSelectors": []string{}, "serverIds": []string{}, "targetIps": []string{}},
			[]string{"private " + defaultSelector},
		},
	}
	s := c.stack()
	all := resources{}
	for name, tc := range cases {
		tc.in["name"] = name
		all[name] = c.component(tc.in)
	}
	s.declareAll(all)

	s.up("--skip-preview=false")

	for name, tc := range cases {
		assert.ElementsMatch(t, tc.want, c.loadBalancer(name).routes(), name)
	}
	assert.Equal(t, []int64{second}, c.loadBalancer("selectors").servers())
	assert.Empty(t, c.loadBalancer("no-network").PrivateNet)
	s.settled("--refresh")
}

// addHybridNetwork adds a network with the cloud subnet 10.1.1.0/24 and the vSwitch subnet 10.1.9.0/24.
func (c *cluster) addHybridNetwork() int64 {
	return c.AddNetwork(simulator.Network{Name: "hybrid", IPRange: "10.1.0.0/16", Subnets: []simulator.Subnet{
		{IPRange: "10.1.1.0/24"}, {IPRange: "10.1.9.0/24", Type: "vswitch"},
	}})
}

func (c *cluster) addWorkers(count int) {
	for range count {
		c.workers = append(c.workers, c.addNode(fmt.Sprint("worker-", len(c.workers)+1), "worker"))
	}
}

// routes returns each target's selector, server ID or address, after "private " if it uses the network.
func (lb loadBalancer) routes() []string {
	var routes []string
	for _, target := range lb.Targets {
		var route string
		switch {
		case target.LabelSelector != nil:
			route = target.LabelSelector.Selector
		case target.Server != nil:
			route = idText(target.Server.ID)
		default:
			route = target.IP.IP
		}
		if target.UsePrivateIP {
			route = "private " + route
		}
		routes = append(routes, route)
	}
	return routes
}

func idText(id int64) string { return strconv.FormatInt(id, 10) }

func idTexts(ids ...int64) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = idText(id)
	}
	return texts
}
