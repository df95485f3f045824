package tests_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const apiURN = "urn:pulumi:" + sandbox.StackName + "::" + sandbox.ProjectName + "::" + sandbox.ComponentType + "$" + loadBalancerType + "::api"

// addForeignIngress adds a working load balancer that has the default name of an ingress.
func (c *cluster) addForeignIngress() loadBalancer {
	return c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: ingressName, Network: c.network, IP: "10.0.1.200"},
		services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(80, 30080), forwarding(443, 30443), forwarding(8080, 30808)},
		selectors:    []string{"cluster=prod,role=worker"},
	})
}

func TestARefusedRunLeavesNothingForTheNextToActOn(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 2))
	before := c.addForeignIngress()
	s := c.stack()
	s.declare(inputs{"role": "ingress"})
	s.failed(s.tryUp(), "Set adopt")

	shared := inputs{"role": "ingress", "adopt": ingressName, "subnetId": nil, "cloudControllerManaged": true}
	s.declare(shared)
	s.up()
	s.declare(inputs{"role": "ingress", "adopt": ingressName, "type": "lb99", "services": listeningOn(8080)})
	s.failed(s.tryUp(), "lb99")
	s.declare(shared)
	s.upChangesNothing()

	after := c.loadBalancer(ingressName)
	assert.Equal(t, before.Services, after.Services)
	assert.Equal(t, before.Targets, after.Targets)
	assert.Equal(t, before.PrivateNet, after.PrivateNet)
}

func TestAStrangerThatTookTheNameIsLeftAloneWithoutARefresh(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 2))
	s := c.stack()
	s.declare(inputs{"role": "ingress"})
	s.up()
	c.deleteAtConsole(c.loadBalancer(ingressName))
	c.addForeignIngress()

	s.declare(inputs{"role": "ingress", "services": listeningOn(8080)})
	s.refused("pulumi up --refresh")
}

func TestAReplacementStopsAtProtectionAndAtAnotherOwner(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	old, successor := c.stack(), c.stack()
	old.declare(inputs{"deleteProtection": true})
	old.up()
	assert.Empty(t, c.writesDuring(func() { old.failed(old.tryUp("--replace", apiURN), "set deleteProtection to false") }))

	old.declare(nil)
	old.up()
	old.declareAll(resources{"api": withOptions(c.component(inputs{"location": "hel1"}), inputs{"retainOnDelete": true})})
	old.refused("location: going from fsn1 to hel1", "retainOnDelete")

	successor.declare(c.takingOver(apiName, inputs{"name": "successor"}))
	successor.up()
	old.declare(inputs{"location": "hel1"})
	assert.Empty(t, c.writesDuring(func() { old.failed(old.tryUp(), "has been adopted by another ClusterLoadBalancer") }))
}

func TestAProtectedComponentLosesNoService(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declareAll(resources{"api": withOptions(c.component(inputs{"services": listeningOn(8080)}), inputs{"protect": true})})
	s.up()
	s.declareAll(resources{"api": withOptions(c.component(nil), inputs{"protect": true})})
	s.refused("because it is protected")
}

func TestAProtectedComponentLosesNoServiceToMakeRoom(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declareAll(resources{"api": withOptions(c.component(inputs{"services": listeningOn(81, 82, 83, 84)}), inputs{"protect": true})})
	s.up()
	s.declareAll(resources{"api": withOptions(c.component(inputs{"services": listeningOn(81, 82, 83, 85)}), inputs{"protect": true})})
	s.refused("1 of the old services and targets must go first to make room, which the protect option forbids")
}

func TestHandingOverDoesNotWaitForServicesThatCannotComeYet(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 2))
	s := c.stack()
	declared := inputs{"role": "ingress", "waitForHealthy": inputs{"timeout": "3s"}}
	s.declare(declared)
	s.up()
	declared["cloudControllerManaged"] = true
	s.declare(declared)
	s.up()
	assert.Empty(t, c.loadBalancer(ingressName).ports())
	s.settled()
}

func TestAPinThatAnEarlierComponentWouldTakeIsRefusedBeforeItsLoadBalancerIsMade(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	later := c.component(inputs{"name": "later", "privateIp": "10.0.1.254"})
	s.declareAll(resources{"api": c.component(nil), "later": withOptions(later, inputs{"dependsOn": []string{"${api}"}})})
	s.failed(s.tryPreview(), "privateIp: 10.0.1.254", "excludeIps")
	s.failed(s.tryUp(), "privateIp: 10.0.1.254")
	assert.Len(t, c.LoadBalancers(), 1)
}

func TestWhatAPreviewCannotSeeYetIsNotRefused(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 2))
	c.addForeignIngress()
	redirecting := inputs{
		"listenPort": 443, "protocol": "https", "certificateIds": idTexts(c.AddCertificate("site")), "http": inputs{"redirectHttp": true},
	}
	unknownToken := c.explicitProvider()
	unknownToken.Properties["token"] = late(c.token)
	s := c.stack()
	s.declareAll(resources{
		"upstream": upstream,
		"hetzner":  unknownToken,
		"redirect": c.component(inputs{"name": "redirect", "role": "ingress", "defaultServices": late(false), "services": []any{redirecting}}),
		"nameless": c.component(inputs{"role": "ingress", "adopt": late(ingressName), "privateIp": "10.0.1.200"}),
		"tokenless": withOptions(c.component(inputs{"role": "ingress", "adopt": ingressName, "subnetId": nil, "privateIp": "10.0.1.200"}),
			inputs{"providers": []string{"${hetzner}"}}),
	})
	assert.Len(t, s.preview().StepsOf(attachmentType), 3)
}

func TestASecretStaysHiddenWhenItIsRemovedOrNamesWhatIsAdopted(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.addForeign(foreign{LoadBalancer: simulator.LoadBalancer{Name: "wombat", Network: c.network}})
	s := c.stack()
	s.declare(inputs{"adopt": sandbox.Secret("wombat"), "labelSelectors": []any{sandbox.Secret("pool=quokka")}})
	s.up()
	s.declare(inputs{"adopt": sandbox.Secret("wombat")})
	shown := s.up("--diff").Output + s.rawState()
	assert.NotContains(t, shown, "quokka")
	assert.NotContains(t, shown, "wombat")
}
