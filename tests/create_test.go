package tests_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const defaultSelector = "cluster=prod,role=control-plane"

func TestARunningClusterGetsItsAPILoadBalancerOnTheFirstRun(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSubnets("10.255.0.0/16"), withNodes(0, 0))
	c.AddLoadBalancer(simulator.LoadBalancer{Name: "traefik", Network: c.network, IP: "10.255.0.1"})
	controlPlanes := []int64{c.addNode("cp-1", "control-plane"), c.addNode("cp-2", "control-plane"), c.addNode("cp-3", "control-plane")}
	c.addNode("worker-1", "worker")
	before := c.LoadBalancers()
	s := c.stack()
	s.declare(nil)

	up := s.up("--skip-preview=false")

	assert.Empty(t, up.Messages("warning"))
	lb := c.loadBalancer(apiName)
	assert.Equal(t, "10.255.255.254", lb.privateIP())
	assert.Equal(t, "lb11", lb.LoadBalancerType.Name)
	assert.Equal(t, "round_robin", lb.Algorithm.Type)
	assert.Equal(t, controlPlanes, lb.servers())
	require.Len(t, lb.Targets, 1)
	assert.Equal(t, defaultSelector, lb.Targets[0].LabelSelector.Selector)
	assert.True(t, lb.Targets[0].UsePrivateIP)

	require.Equal(t, []int{6443}, lb.ports())
	service := lb.Services[0]
	assert.Equal(t, "tcp", service.Protocol)
	assert.Equal(t, 6443, service.DestinationPort)
	assert.Equal(t, 6443, service.HealthCheck.Port)
	require.Equal(t, "http", service.HealthCheck.Protocol)
	assert.Equal(t, "/readyz", service.HealthCheck.HTTP.Path)
	assert.Equal(t, []string{"200", "401"}, service.HealthCheck.HTTP.StatusCodes)
	assert.True(t, service.HealthCheck.HTTP.TLS)

	ipv4, ipv6 := lb.PublicNet.IPv4.IP, lb.PublicNet.IPv6.IP
	for name, want := range map[string]string{
		"loadBalancerId": fmt.Sprint(lb.ID), "name": apiName, "location": "fsn1",
		"ipv4": ipv4, "ipv6": ipv6, "privateIp": "10.255.255.254",
		"endpoint": "https://" + ipv4 + ":6443", "privateEndpoint": "https://10.255.255.254:6443",
	} {
		assert.Equal(t, want, s.output(name), name)
	}
	assert.ElementsMatch(t, []string{ipv4, ipv6, "10.255.255.254"}, s.output("certSans"))

	s.settled("--refresh")
	assert.Len(t, s.destroy().StepsOf(loadBalancerType), 1)
	assert.Equal(t, before, c.LoadBalancers())
}

func TestScalingTheClusterNeedsNoWrite(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()

	s.upChangesNothing()

	c.addNode("worker-1", "worker")
	c.addNode("worker-2", "worker")
	s.upChangesNothing()

	added := c.addNode("cp-4", "control-plane")
	s.upChangesNothing("--refresh")
	assert.Equal(t, slices.Concat(c.controlPlanes, []int64{added}), c.loadBalancer(apiName).servers())
}

func TestWhatIsRemovedInTheConsoleComesBack(t *testing.T) {
	t.Parallel()
	type edit func(c *cluster, api *hcloud.LoadBalancerClient, lb *hcloud.LoadBalancer) (*hcloud.Action, *hcloud.Response, error)
	for name, remove := range map[string]edit{
		"target": func(c *cluster, api *hcloud.LoadBalancerClient, lb *hcloud.LoadBalancer) (*hcloud.Action, *hcloud.Response, error) {
			return api.RemoveLabelSelectorTarget(c.t.Context(), lb, defaultSelector)
		},
		"service": func(c *cluster, api *hcloud.LoadBalancerClient, lb *hcloud.LoadBalancer) (*hcloud.Action, *hcloud.Response, error) {
			return api.DeleteService(c.t.Context(), lb, 6443)
		},
		"attachment": func(c *cluster, api *hcloud.LoadBalancerClient, lb *hcloud.LoadBalancer) (*hcloud.Action, *hcloud.Response, error) {
			return api.DetachFromNetwork(c.t.Context(), lb, hcloud.LoadBalancerDetachFromNetworkOpts{Network: &hcloud.Network{ID: c.network}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.declare(nil)
			s.up()
			before := c.loadBalancer(apiName)
			_, _, err := remove(c, &c.Client().LoadBalancer, &hcloud.LoadBalancer{ID: before.ID})
			require.NoError(t, err)

			s.refresh()
			s.up()

			assert.Equal(t, before, c.loadBalancer(apiName))
			s.settled()
		})
	}
}

func TestInputsShapeTheLoadBalancerAndChangeItInPlace(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{
		"name": "kube", "location": "hel1", "type": "lb21", "algorithm": "least_connections",
		"labels": inputs{"team": "platform", "tier": "gold"},
	})
	s.up()

	made := c.loadBalancer("kube")
	assert.Equal(t, "hel1", made.Location.Name)
	assert.Equal(t, "lb21", made.LoadBalancerType.Name)
	assert.Equal(t, "least_connections", made.Algorithm.Type)
	owner := made.Labels["hcloudx/owner"]
	assert.NotEmpty(t, owner)
	assert.Equal(t, map[string]string{
		"cluster": "prod", "role": "control-plane", "hcloudx/owner": owner, "team": "platform", "tier": "gold",
	}, made.Labels)

	s.declare(inputs{"name": "kube-api", "location": "hel1", "type": "lb31", "labels": inputs{"team": "sre"}})
	s.up()

	changed := c.loadBalancer("kube-api")
	assert.Equal(t, made.ID, changed.ID)
	assert.Equal(t, made.privateIP(), changed.privateIP())
	assert.Equal(t, "lb31", changed.LoadBalancerType.Name)
	assert.Equal(t, "round_robin", changed.Algorithm.Type)
	assert.Equal(t, map[string]string{"cluster": "prod", "role": "control-plane", "hcloudx/owner": owner, "team": "sre"}, changed.Labels)
	assert.Equal(t, "kube-api", s.output("name"))
	s.settled()
}

func TestWithoutASubnetTargetsAreReachedInPublic(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"subnetId": nil})

	s.up()

	lb := c.loadBalancer(apiName)
	assert.Empty(t, lb.PrivateNet)
	require.Equal(t, c.controlPlanes, lb.servers())
	assert.False(t, lb.Targets[0].UsePrivateIP)
	assert.Empty(t, s.output("privateIp"))
	assert.Empty(t, s.output("privateEndpoint"))
	s.settled()
}

func TestPreviewListsEveryChildWhileTheSubnetIsUnknown(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 0))
	s := c.stack()
	s.declareAll(resources{
		"subnet": {Type: "hcloud:index/networkSubnet:NetworkSubnet", Properties: inputs{
			"networkId": c.network, "type": "cloud", "networkZone": "eu-central", "ipRange": "10.0.2.0/24",
		}},
		"api": c.component(inputs{"subnetId": "${subnet.id}"}),
	})

	preview := s.preview()
	up := s.up()

	for _, child := range []string{loadBalancerType, attachmentType, serviceType, targetType} {
		assert.Len(t, preview.StepsOf(child), 1, child)
	}
	assert.ElementsMatch(t, describe(up.Changes()), describe(preview.Changes()))
	assert.Equal(t, "10.0.2.254", c.loadBalancer(apiName).privateIP())
	s.settled()
}

func TestPreviewKnowsTheAddressOnlyOnceItIsHeld(t *testing.T) {
	t.Parallel()
	const networkType = "hcloud:index/network:Network"
	c := newCluster(t)
	s := c.stack()
	declare := func(in inputs) {
		s.declareAll(resources{
			"api":  c.component(in),
			"user": {Type: networkType, Properties: inputs{"name": "${api.privateIp}", "ipRange": "172.16.0.0/16"}},
		})
	}
	user := func(result sandbox.Result) sandbox.Step {
		require.Len(t, result.StepsOf(networkType), 1, result.Output)
		return result.StepsOf(networkType)[0]
	}

	declare(nil)
	var fresh sandbox.Result
	assert.Empty(t, c.writesDuring(func() { fresh = s.preview() }))
	assert.Equal(t, sandbox.Unknown, user(fresh).New["name"])
	assert.Contains(t, fresh.Output, "the private address is expected to be 10.0.1.254")
	assert.Contains(t, s.up().Output, "the private address is 10.0.1.254")

	declare(inputs{"name": "renamed", "excludeIps": []string{"10.0.1.100"}})
	existing := s.preview()
	assert.NotEmpty(t, existing.Changes())
	assert.Equal(t, "same", user(existing).Op)
	assert.NotContains(t, existing.Output, "expected to be")
}

func describe(steps []sandbox.Step) []string {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = step.String()
	}
	return lines
}
