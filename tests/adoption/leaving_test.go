package adoption_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

const leavingURL = "https://api.example.com:6443"

// beginLeaving deploys a protected load balancer with a name, and takes the first step of docs/leaving.md.
func beginLeaving(t *testing.T) (s *Stack, retained Resources) {
	t.Helper()
	c, _ := NewNamedCluster(t)
	s = c.NewStack()
	api := c.Component(Merged(Named, Inputs{"deleteProtection": true}))
	s.DeclareAll(Resources{"api": api})
	s.Up()
	retained = Resources{"api": WithOptions(api, Inputs{"retainOnDelete": true})}
	s.DeclareAll(retained)
	assert.Empty(t, s.Change())
	return s, retained
}

// plainResources declare the load balancer as it is, with the IDs that `pulumi stack --show-ids` prints.
func plainResources(s *Stack, importing bool) Resources {
	c, lb := s.Cluster, s.Cluster.LoadBalancer(APIName)
	printed := s.Succeeded(s.Run(s.T.Context(), "stack", "--show-ids")).Output
	plain := func(kind, id string, properties Inputs) sandbox.Resource {
		options := Inputs{}
		if importing && id != "" {
			require.Contains(s.T, printed, "ID: "+id+"\n")
			options["import"] = id
		}
		return sandbox.Resource{Type: kind, Properties: properties, Options: options}
	}
	record := func(kind, value string) sandbox.Resource {
		return OwnRecord("api", kind, value, map[bool]Inputs{true: {"import": "example.com/api/" + kind, "retainOnDelete": true}}[importing])
	}
	return Resources{
		"lb": plain(LoadBalancerType, IDText(lb.ID), Inputs{
			"name": APIName, "loadBalancerType": "lb11", "location": "fsn1", "deleteProtection": true, "labels": Inputs{"cluster": ClusterName},
		}),
		"network": DependingOn(plain(AttachmentType, fmt.Sprint(lb.ID, "-", c.Network), Inputs{
			"loadBalancerId": lb.ID, "networkId": c.Network, "ip": "10.0.1.254",
		}), "lb"),
		"service": plain(ServiceType, fmt.Sprint(lb.ID, "__6443"), Inputs{"loadBalancerId": "${lb.id}", "protocol": "tcp", "listenPort": 6443, "destinationPort": 6443}),
		"target": DependingOn(plain(TargetType, "", Inputs{
			"loadBalancerId": lb.ID, "type": "label_selector", "labelSelector": DefaultSelector, "usePrivateIp": true,
		}), "network"),
		"a": record("A", lb.PublicNet.IPv4.IP), "aaaa": record("AAAA", lb.PublicNet.IPv6.IP),
	}
}

func TestAProtectedLoadBalancerLeavesForPlainResourcesWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	s, _ := beginLeaving(t)
	c := s.Cluster
	before, contents := c.LoadBalancer(APIName), c.Contents()

	report := c.VisitDuring(func() {
		for _, importing := range []bool{true, false} {
			s.DeclareAll(plainResources(s, importing))
			AssertNothingTakenOff(t, c.EffectsOf(func() { s.Up("--skip-preview=false") }))
		}
	}, leavingURL)[0]

	assert.Empty(t, report.Failures)
	assert.ElementsMatch(t, contents, c.Contents())
	assert.Equal(t, before.Services, c.LoadBalancer(APIName).Services)
	assert.NotContains(t, c.LoadBalancer(APIName).Labels, "hcloudx/owner")
	assert.NotContains(t, strings.Join(s.URNs(), " "), "hcloudx")
	s.AssertSettled("--refresh")
}

func TestLeavingThatFailsHalfwayCanGoOnOrBeTakenBack(t *testing.T) {
	t.Parallel()
	for _, goOn := range []bool{true, false} {
		t.Run(fmt.Sprint("going on: ", goOn), func(t *testing.T) {
			t.Parallel()
			s, retained := beginLeaving(t)
			c, plain := s.Cluster, plainResources(s, true)
			contents := c.Contents()

			report := c.VisitDuring(func() {
				s.DeclareAll(plain)
				s.UpRefusedAt(simulator.Fault{Path: "/load_balancers/*/actions/add_target"})
				s.DeclareAll(retained)
				s.AssertRefused("your own resources have imported", `hcloud.LoadBalancer "lb"`, "pulumi state delete")

				if goOn {
					s.DeclareAll(plain)
				} else {
					for _, urn := range slices.Backward(s.URNs()) {
						if strings.Contains(urn, "::hcloud:") {
							s.Succeeded(s.Run(t.Context(), "state", "delete", "--yes", urn))
						}
					}
				}
				AssertNothingTakenOff(t, c.EffectsOf(func() { s.Up("--refresh") }))
			}, leavingURL)[0]

			assert.Empty(t, report.Failures)
			assert.ElementsMatch(t, contents, c.Contents())
			assert.Equal(t, !goOn, c.OwnerOf(APIName) != "")
		})
	}
}

func TestLeavingWithoutTheRetainingRunDeletesNothing(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	plain := plainResources(s, true)
	delete(plain["lb"].Properties, "deleteProtection")
	delete(plain, "a")
	delete(plain, "aaaa")
	s.DeclareAll(plain)

	s.AssertFailed(s.TryUp(), "since it has lost its owner label")
	c.AssertServesAPI("10.0.1.254")

	s.Forget("urn:pulumi:dev::sandbox::" + sandbox.ComponentType + "::api")
	AssertNothingTakenOff(t, c.EffectsOf(func() { s.Up() }))
	s.AssertSettled()
}

func TestALoadBalancerThatLostItsLabelIsDeletedOnceItHasItAgain(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	owner := c.OwnerOf(APIName)
	c.Relabel(APIName, func(labels map[string]string) { clear(labels) })

	s.AssertFailed(s.TryDestroy(), "give it the label hcloudx/owner="+owner)

	c.Relabel(APIName, func(labels map[string]string) { labels["hcloudx/owner"] = owner })
	s.Destroy()
	assert.Empty(t, c.LoadBalancers())
}
