package adoption_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests put the component in the place of hcloud resources of the same stack.

const ownURL = "https://10.0.1.77:6443"

var adoptingMine = Inputs{"adopt": "mine", "adoptFrom": "mine"}

// handWritten is a load balancer in plain hcloud resources. in says how it is attached.
func handWritten(in, options Inputs) sandbox.Program {
	plain := func(kind string, properties Inputs) sandbox.Resource {
		return sandbox.Resource{Type: kind, Properties: properties, Options: options}
	}
	return sandbox.Program{
		Variables: Inputs{"id": LookedUpID("hcloud:getLoadBalancer", "mine")},
		Outputs:   Inputs{"address": "${mine.ipv4}"},
		Resources: Resources{
			"mine":    plain(LoadBalancerType, Inputs{"name": "mine", "loadBalancerType": "lb11", "networkZone": "eu-central"}),
			"network": plain(AttachmentType, Merged(in, Inputs{"loadBalancerId": "${id}", "ip": "10.0.1.77"})),
			"port":    plain(ServiceType, Inputs{"loadBalancerId": "${mine.id}", "protocol": "tcp", "listenPort": 6443, "destinationPort": 6443}),
			"target": DependingOn(plain(TargetType, Inputs{
				"loadBalancerId": "${id}", "type": "label_selector", "labelSelector": "role=control-plane,cluster=prod", "usePrivateIp": true,
			}), "network"),
		},
	}
}

func deployHandWritten(t *testing.T, program func(*Cluster) sandbox.Program) *Stack {
	t.Helper()
	c := NewCluster(t, WithProbesEvery(QuickProbes))
	c.ListenOn(6443)
	s := c.NewStack()
	s.DeclareProgram(program(c))
	s.Up()
	c.AwaitAnswers(ownURL, "cp-1", "cp-2", "cp-3")
	return s
}

func bySubnet(c *Cluster) sandbox.Program { return handWritten(Inputs{"subnetId": c.SubnetID}, nil) }

func TestTheStacksOwnLoadBalancerIsAdoptedInOneRunWithConsent(t *testing.T) {
	t.Parallel()
	for name, program := range map[string]func(*Cluster) sandbox.Program{
		"attached by subnet":  bySubnet,
		"attached by network": func(c *Cluster) sandbox.Program { return handWritten(Inputs{"networkId": c.Network}, nil) },
		"retained first": func(c *Cluster) sandbox.Program {
			return handWritten(Inputs{"subnetId": c.SubnetID}, Inputs{"retainOnDelete": true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := deployHandWritten(t, program)
			c := s.Cluster

			report := c.VisitDuring(func() {
				s.Declare(Inputs{"adopt": "mine"})
				s.AssertRefused(`is held by resources of this stack: hcloud.LoadBalancer "mine", hcloud.LoadBalancerNetwork "network"`, `set adoptFrom to "mine"`)

				s.Declare(adoptingMine)
				assert.Empty(t, s.Adopts(c.LoadBalancer("mine")))
				s.UpChangesNothing("--refresh")
			}, ownURL)[0]

			assert.Empty(t, report.Failures)
			s.Declare(Inputs{"privateIp": "10.0.1.78", "deleteProtection": false})
			s.Change("interrupts traffic")
			c.AwaitAnswers("https://10.0.1.78:6443")
			s.Destroy()
			assert.Empty(t, c.LoadBalancers())
		})
	}
}

func TestAnAdoptionOfTheStacksOwnLoadBalancerThatFailsHalfwayGoesOn(t *testing.T) {
	t.Parallel()
	s := deployHandWritten(t, bySubnet)
	c := s.Cluster
	s.Declare(adoptingMine)

	report := c.VisitDuring(func() {
		AssertNothingTakenOff(t, c.EffectsOf(func() {
			s.UpRefusedAt(simulator.Fault{Method: http.MethodPut, Path: OneLoadBalancer, Skip: 1})
			s.Declare(Merged(adoptingMine, Inputs{"labelSelectors": []string{"role=wroker"}}))
			s.AssertRefused("these are not declared here")
			s.Declare(adoptingMine)
			s.Up("--skip-preview=false")
		}))
	}, ownURL)[0]

	assert.Empty(t, report.Failures)
	s.AssertSettled("--refresh")
}

func TestAdoptingDoesNotDropTheOwnTargetsThatServeUnasked(t *testing.T) {
	t.Parallel()
	s := deployHandWritten(t, bySubnet)
	c := s.Cluster

	s.Declare(Merged(adoptingMine, Inputs{"labelSelectors": []string{"role=wroker"}}))
	s.AssertRefused(`adoptFrom: these are not declared here`, `selector "role=control-plane,cluster=prod"`, "off port 6443", "minTargets: 0")

	// The target's resource stays in the program.
	target := bySubnet(c).Resources["target"]
	target.Properties["loadBalancerId"] = c.LoadBalancer("mine").ID
	all := Resources{"api": c.Component(Merged(adoptingMine, StoppingTraffic, Inputs{"defaultTargets": false})), "target": WithOptions(target, nil)}
	s.DeclareAll(all)
	AssertNothingTakenOff(t, c.EffectsOf(func() { s.Up() }))
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer("mine").Servers())
}

func TestALoadBalancerThatIsBothManagedAndReadIsNotTakenOver(t *testing.T) {
	t.Parallel()
	s := deployHandWritten(t, func(c *Cluster) sandbox.Program {
		program := bySubnet(c)
		program.Resources["seen"] = sandbox.Resource{Type: LoadBalancerType, Get: Inputs{"id": "${mine.id}"}}
		return program
	})

	s.Declare(Merged(adoptingMine, Inputs{"deleteProtection": false}))
	s.AssertRefused("several resources stand for the same thing", `"mine"`, `"seen"`)

	s.DeclareProgram(bySubnet(s.Cluster))
	s.Up()
	s.Declare(adoptingMine)
	assert.Contains(t, strings.Join(s.Preview().Messages("info"), "\n"), `must have left the program: hcloud.LoadBalancer "mine"`)
}

func TestAPreviewThatCannotSeeTheOwnResourcesSaysSo(t *testing.T) {
	t.Parallel()
	s := deployHandWritten(t, func(c *Cluster) sandbox.Program {
		program := bySubnet(c)
		program.Outputs = nil
		return program
	})
	s.Declare(adoptingMine)

	assert.Contains(t, WarningsOf(s.Preview()), "this preview cannot read the stack's state")
	AssertNothingTakenOff(t, s.Cluster.EffectsOf(func() { s.Up() }))
}
