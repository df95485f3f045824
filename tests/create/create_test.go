package create_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestARunningClusterGetsItsAPILoadBalancerOnTheFirstRun(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSubnets("10.255.0.0/16"), WithNodes(0, 0))
	c.AddLoadBalancer(simulator.LoadBalancer{Name: "traefik", Network: c.Network, IP: "10.255.0.1"})
	controlPlanes := []int64{c.AddNode("cp-1", "control-plane"), c.AddNode("cp-2", "control-plane"), c.AddNode("cp-3", "control-plane")}
	c.AddNode("worker-1", "worker")
	before := c.LoadBalancers()
	s := c.NewStack()
	s.Declare(nil)

	up := s.Up("--skip-preview=false")

	assert.Empty(t, up.Messages("warning"))
	lb := c.LoadBalancer(APIName)
	assert.Equal(t, "10.255.255.254", lb.PrivateIP())
	assert.Equal(t, "lb11", lb.LoadBalancerType.Name)
	assert.Equal(t, "round_robin", lb.Algorithm.Type)
	assert.Equal(t, controlPlanes, lb.Servers())
	require.Len(t, lb.Targets, 1)
	assert.Equal(t, DefaultSelector, lb.Targets[0].LabelSelector.Selector)
	assert.True(t, lb.Targets[0].UsePrivateIP)

	require.Equal(t, []int{6443}, lb.Ports())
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
		"loadBalancerId": fmt.Sprint(lb.ID), "name": APIName, "location": "fsn1",
		"ipv4": ipv4, "ipv6": ipv6, "privateIp": "10.255.255.254",
		"endpoint": "https://" + ipv4 + ":6443", "privateEndpoint": "https://10.255.255.254:6443",
	} {
		assert.Equal(t, want, s.Output(name), name)
	}
	assert.ElementsMatch(t, []string{ipv4, ipv6, "10.255.255.254"}, s.Output("certSans"))

	s.AssertSettled("--refresh")
	assert.Len(t, s.Destroy().StepsOf(LoadBalancerType), 1)
	assert.Equal(t, before, c.LoadBalancers())
}

func TestScalingTheClusterNeedsNoWrite(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()

	s.UpChangesNothing()

	c.AddNode("worker-1", "worker")
	c.AddNode("worker-2", "worker")
	s.UpChangesNothing()

	added := c.AddNode("cp-4", "control-plane")
	s.UpChangesNothing("--refresh")
	assert.Equal(t, slices.Concat(c.ControlPlanes, []int64{added}), c.LoadBalancer(APIName).Servers())
}

func TestWhatIsRemovedInTheConsoleComesBack(t *testing.T) {
	t.Parallel()
	type edit func(c *Cluster, api *hcloud.LoadBalancerClient, lb *hcloud.LoadBalancer) (*hcloud.Action, *hcloud.Response, error)
	for name, remove := range map[string]edit{
		"target": func(c *Cluster, api *hcloud.LoadBalancerClient, lb *hcloud.LoadBalancer) (*hcloud.Action, *hcloud.Response, error) {
			return api.RemoveLabelSelectorTarget(c.T.Context(), lb, DefaultSelector)
		},
		"service": func(c *Cluster, api *hcloud.LoadBalancerClient, lb *hcloud.LoadBalancer) (*hcloud.Action, *hcloud.Response, error) {
			return api.DeleteService(c.T.Context(), lb, 6443)
		},
		"attachment": func(c *Cluster, api *hcloud.LoadBalancerClient, lb *hcloud.LoadBalancer) (*hcloud.Action, *hcloud.Response, error) {
			return api.DetachFromNetwork(c.T.Context(), lb, hcloud.LoadBalancerDetachFromNetworkOpts{Network: &hcloud.Network{ID: c.Network}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := c.NewStack()
			s.Declare(nil)
			s.Up()
			before := c.LoadBalancer(APIName)
			_, _, err := remove(c, &c.Client().LoadBalancer, &hcloud.LoadBalancer{ID: before.ID})
			require.NoError(t, err)

			s.Refresh()
			s.Up()

			assert.Equal(t, before, c.LoadBalancer(APIName))
			s.AssertSettled()
		})
	}
}

func TestInputsShapeTheLoadBalancerAndChangeItInPlace(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{
		"name": "kube", "location": "hel1", "type": "lb21", "algorithm": "least_connections",
		"labels": Inputs{"team": "platform", "tier": "gold"},
	})
	s.Up()

	made := c.LoadBalancer("kube")
	assert.Equal(t, "hel1", made.Location.Name)
	assert.Equal(t, "lb21", made.LoadBalancerType.Name)
	assert.Equal(t, "least_connections", made.Algorithm.Type)
	owner := made.Labels["hcloudx/owner"]
	assert.NotEmpty(t, owner)
	assert.Equal(t, map[string]string{
		"cluster": "prod", "role": "control-plane", "hcloudx/owner": owner, "team": "platform", "tier": "gold",
	}, made.Labels)

	s.Declare(Inputs{"name": "kube-api", "location": "hel1", "type": "lb31", "labels": Inputs{"team": "sre"}})
	s.Up()

	changed := c.LoadBalancer("kube-api")
	assert.Equal(t, made.ID, changed.ID)
	assert.Equal(t, made.PrivateIP(), changed.PrivateIP())
	assert.Equal(t, "lb31", changed.LoadBalancerType.Name)
	assert.Equal(t, "round_robin", changed.Algorithm.Type)
	assert.Equal(t, map[string]string{"cluster": "prod", "role": "control-plane", "hcloudx/owner": owner, "team": "sre"}, changed.Labels)
	assert.Equal(t, "kube-api", s.Output("name"))
	s.AssertSettled()
}

func TestWithoutASubnetTargetsAreReachedInPublic(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"subnetId": nil})

	s.Up()

	lb := c.LoadBalancer(APIName)
	assert.Empty(t, lb.PrivateNet)
	require.Equal(t, c.ControlPlanes, lb.Servers())
	assert.False(t, lb.Targets[0].UsePrivateIP)
	assert.Empty(t, s.Output("privateIp"))
	assert.Empty(t, s.Output("privateEndpoint"))
	s.AssertSettled()
}

func TestPreviewListsEveryChildWhileTheSubnetIsUnknown(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 0))
	s := c.NewStack()
	s.DeclareAll(Resources{
		"subnet": {Type: "hcloud:index/networkSubnet:NetworkSubnet", Properties: Inputs{
			"networkId": c.Network, "type": "cloud", "networkZone": "eu-central", "ipRange": "10.0.2.0/24",
		}},
		"api": c.Component(Inputs{"subnetId": "${subnet.id}"}),
	})

	preview := s.Preview()
	up := s.Up()

	for _, child := range []string{LoadBalancerType, AttachmentType, ServiceType, TargetType} {
		assert.Len(t, preview.StepsOf(child), 1, child)
	}
	assert.ElementsMatch(t, Describe(up.Changes()), Describe(preview.Changes()))
	assert.Equal(t, "10.0.2.254", c.LoadBalancer(APIName).PrivateIP())
	s.AssertSettled()
}

func TestPreviewKnowsTheAddressOnlyOnceItIsHeld(t *testing.T) {
	t.Parallel()
	const networkType = "hcloud:index/network:Network"
	c := NewCluster(t)
	s := c.NewStack()
	declare := func(in Inputs) {
		s.DeclareAll(Resources{
			"api":  c.Component(in),
			"user": {Type: networkType, Properties: Inputs{"name": "${api.privateIp}", "ipRange": "172.16.0.0/16"}},
		})
	}
	user := func(result sandbox.Result) sandbox.Step {
		require.Len(t, result.StepsOf(networkType), 1, result.Output)
		return result.StepsOf(networkType)[0]
	}

	declare(nil)
	var fresh sandbox.Result
	assert.Empty(t, c.WritesDuring(func() { fresh = s.Preview() }))
	assert.Equal(t, sandbox.Unknown, user(fresh).New["name"])
	assert.Contains(t, fresh.Output, "the private address is expected to be 10.0.1.254")
	assert.Contains(t, s.Up().Output, "the private address is 10.0.1.254")

	declare(Inputs{"name": "renamed", "excludeIps": []string{"10.0.1.100"}})
	existing := s.Preview()
	assert.NotEmpty(t, existing.Changes())
	assert.Equal(t, "same", user(existing).Op)
	assert.NotContains(t, existing.Output, "expected to be")
}
