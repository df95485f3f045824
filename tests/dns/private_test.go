package dns_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

var innerName = Inputs{"privateHostname": " Inner.Example.com "}

func TestNodesGetAPrivateNameAndAJoinEndpoint(t *testing.T) {
	t.Parallel()
	c, zone := NewNamedCluster(t)
	s := c.NewStack()
	s.Declare(Merged(Named, Inputs{"distribution": "rke2"}))
	s.Up()
	s.AssertOutputs(Inputs{"joinEndpoint": "https://10.0.1.254:9345", "networkId": IDText(c.Network)})

	s.Declare(Merged(Named, innerName, Inputs{"distribution": "rke2"}))
	AssertNothingTakenOff(t, s.Change())

	s.AssertOutputs(Inputs{
		"endpoint": "https://api.example.com:6443", "privateEndpoint": "https://inner.example.com:6443", "joinEndpoint": "https://inner.example.com:9345",
	})
	assert.Contains(t, s.Output("certSans"), "inner.example.com")
	want := PointingTo([]string{"api"}, c.LoadBalancer(APIName))
	want["inner A"] = []string{"10.0.1.254"}
	assert.Equal(t, want, c.Records(zone))

	s.Declare(Merged(Named, innerName, Inputs{"distribution": "rke2", "privateIp": "10.0.1.200"}))
	s.Up()
	assert.Equal(t, []string{"10.0.1.200"}, c.Records(zone)["inner A"])
	s.Destroy()
	assert.Empty(t, c.Records(zone))
}

func TestAPoolsNodesKeepOnePrivateNameThroughAMove(t *testing.T) {
	t.Parallel()
	c, zone := NewNamedCluster(t)
	s := c.NewStack()
	declare := func(location string) {
		s.DeclarePool(Merged(innerName, Inputs{"role": "control-plane", "distribution": "k3s", "locations": []string{location}}))
	}
	declare("fsn1")
	s.Up()
	v := c.VisitByName("https://inner.example.com:6443")

	declare("nbg1")
	s.Up()

	AssertNoneFailed(t, v)
	s.AssertOutputs(Inputs{"privateEndpoint": "https://inner.example.com:6443", "joinEndpoint": "https://inner.example.com:6443"})
	assert.Equal(t, []string{c.LoadBalancer("prod-control-plane-nbg1").PrivateIP()}, c.Records(zone)["inner A"])
}

func TestASecondStackAtTheSamePrivateAddressCannotTakeThePrivateName(t *testing.T) {
	t.Parallel()
	c, zone := NewNamedCluster(t)
	production, staging := c.NewStack(), c.NewStack()
	production.Declare(Merged(Named, innerName))
	production.Up()
	records := c.Records(zone)
	own := Merged(Named, stagingInTheSameRange(c))
	staging.Declare(own)
	staging.Up()

	staging.Declare(Merged(own, innerName))
	staging.AssertRefused("privateHostname: inner.example.com belongs to a component of another stack")

	staging.Destroy()
	assert.Equal(t, records, c.Records(zone))
}

// stagingInTheSameRange adds a second cluster whose load balancer gets the first one's private address.
func stagingInTheSameRange(c *Cluster) Inputs {
	network := c.AddNetwork(simulator.Network{Name: "staging", IPRange: "10.0.0.0/8", Subnets: []simulator.Subnet{{IPRange: "10.0.1.0/24"}}})
	c.AddServer(simulator.Server{Name: "staging-1", Network: network, Labels: map[string]string{"cluster": "staging", "role": "control-plane"}})
	return Inputs{"clusterName": "staging", "subnetId": fmt.Sprint(network, "-10.0.1.0/24"), "hostname": "staging.example.com"}
}

func TestADestroyLeavesAPrivateRecordThatMayBeAnotherLoadBalancers(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone, production, staging := c.AddZone("example.com"), c.NewStack(), c.NewStack()
	production.Declare(nil)
	production.Up()
	c.AddRecord(zone, "inner", "A", "10.0.1.254")
	own := Merged(Named, stagingInTheSameRange(c))
	for _, in := range []Inputs{own, Merged(own, innerName)} {
		staging.Declare(in)
		staging.Up()
	}

	assert.Contains(t, WarningsOf(staging.Destroy()), "inner.example.com stays, since another load balancer has the same address")

	assert.Equal(t, map[string][]string{"inner A": {"10.0.1.254"}}, c.Records(zone))
}

func TestAPrivateNamePassesToALoadBalancerAtTheSameAddress(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone, s, names := c.AddZone("example.com"), c.NewStack(), Merged(Named, innerName, Inputs{"dnsTtl": 60})
	s.DeclareAll(Resources{"blue": c.Component(names)})
	s.Up()

	s.DeclareAll(Resources{"green": c.Component(Merged(names, stagingInTheSameRange(c), Inputs{"overwriteDns": true}))})
	s.Up()

	assert.Len(t, c.LoadBalancers(), 1)
	assert.Equal(t, []string{"10.0.1.254"}, c.Records(zone)["inner A"])
}
