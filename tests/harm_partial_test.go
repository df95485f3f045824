package tests_test

import (
	"maps"
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests are about runs that do only a part of their work, and about the runs after them.

func TestARetainedLoadBalancerIsNotReplacedOnRequest(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declareAll(resources{"api": withOptions(c.component(nil), inputs{"retainOnDelete": true})})
	s.up()
	original := c.loadBalancer(apiName)

	assert.Empty(t, c.writesDuring(func() {
		s.failed(s.tryUp("--replace", apiURN), "the retainOnDelete option forbids")
		s.declare(nil)
		s.up()
	}))

	s.up("--replace", apiURN)
	assert.NotEqual(t, original.ID, c.loadBalancer(apiName).ID)
}

func TestAReplacementWhoseDeletionFailsCanBeCalledOff(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]simulator.Fault{"refused": {Code: "locked"}, "failed action": {FailAction: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.declare(nil)
			s.up()
			original := c.loadBalancer(apiName)
			fault.Method, fault.Path, fault.Times = http.MethodDelete, oneLoadBalancer, -1
			c.Inject(fault)
			s.failed(s.tryUp("--replace", apiURN))
			c.ClearFaults()

			if fault.FailAction {
				s.failed(s.tryUp(), "Pulumi takes it for deleted", "state delete")
				s.forget(apiURN)
			}
			assertNothingTakenOff(t, c.effectsOf(func() { s.up() }))

			assert.Equal(t, original.ID, c.loadBalancer(apiName).ID)
			c.assertServesAPI("10.0.1.254")
			s.settled()
		})
	}
}

func TestAnUnfinishedStackHasNothingThatItsDestroyTakesFromAnAdopter(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	first, second := c.stack(), c.stack()
	declared := maps.Clone(named)
	maps.Copy(declared, secured)
	first.declare(declared)
	first.upRefusedAt(simulator.Fault{Path: anyPointer, Before: c.holdUntil(func() bool { return len(c.loadBalancer(apiName).ports()) > 0 })})
	second.declare(c.takingOver(apiName))
	second.up()

	first.leavesWithoutAWrite(func(s *stack) sandbox.Result { return s.tryDestroy() })
}

func TestWhatAnotherStackHasOnlyBegunIsNotAdopted(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	first, second := c.stack(), c.stack()
	first.declare(nil)
	first.upLosingReplies("/load_balancers")
	second.declare(inputs{"adopt": apiName})

	second.refused("was begun by another ClusterLoadBalancer", "take the hcloudx/owner label off")

	c.relabel(apiName, func(labels map[string]string) { delete(labels, "hcloudx/owner") })
	second.up()
	first.destroy()
	c.assertServesAPI("10.0.1.254")
}

func TestAServiceThatHetznerAcceptsAndFailsToMakeIsMadeByTheNextRun(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"defaultServices": false, "services": []inputs{{
		"listenPort": 443, "protocol": "https", "certificateIds": idTexts(c.AddCertificate("site")),
		"http": inputs{"stickySessions": true}, "healthCheck": inputs{"path": "/up"},
	}}})
	c.Inject(simulator.Fault{Path: anyNewService, FailAction: true})
	s.failed(s.tryUp())

	s.up()

	service := c.loadBalancer(apiName).serviceOn(443)
	assert.True(t, service.HTTP.StickySessions)
	assert.Equal(t, "/up", service.HealthCheck.HTTP.Path)
	s.settled("--refresh")
}

func TestALabelSetByHandStaysBesideTheControllers(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(handedOver(nil))
	s.up()
	c.markForService(ingressName, "abc")
	c.relabel(ingressName, func(labels map[string]string) { labels["hand"] = "set" })

	s.upChangesNothing()
	s.upChangesNothing("--refresh")
	assert.Contains(t, warningsOf(s.preview()), "hand=set")

	s.declare(handedOver(inputs{"labels": inputs{"hand": "set"}}))
	assert.Empty(t, warningsOf(s.up()))
	assert.Subset(t, c.loadBalancer(ingressName).Labels, map[string]string{"hand": "set", "hcloud-ccm/service-uid": "abc"})
}

func TestALabelEditedByHandBesideTheControllersOutlastsAResize(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(handedOver(inputs{"labels": inputs{"team": "red"}}))
	s.up()
	c.markForService(ingressName, "abc")
	c.relabel(ingressName, func(labels map[string]string) { delete(labels, "team") })

	s.declare(handedOver(inputs{"labels": inputs{"team": "red"}, "type": "lb21"}))
	s.up("--refresh")

	assert.Contains(t, warningsOf(s.preview()), "change them back by hand")
	s.upChangesNothing()
}

func TestWarningsAfterAFailedRunShowNoEarlierSecret(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	declare := func(name, host string, ports ...int) {
		s.declare(inputs{
			"name": sandbox.Secret(name), "hostname": sandbox.Secret(host + ".example.com"), "dnsZone": "example.com", "services": listeningOn(ports...),
		})
	}
	declare("bilby", "wombat")
	s.up()
	declare("dingo", "numbat", 8080)
	s.upRefusedAt(simulator.Fault{Path: anyNewService})

	declare("quokka", "wombat")

	warnings := warningsOf(s.preview())
	assert.Contains(t, warnings, "is no longer declared, and is still there")
	assertNoneShown(t, "the warnings", warnings, []string{"bilby", "dingo", "quokka", "wombat", "numbat"})
}

func (c *cluster) relabel(name string, edit func(map[string]string)) {
	c.t.Helper()
	lb := c.loadBalancer(name)
	edit(lb.Labels)
	_, _, err := c.Client().LoadBalancer.Update(c.t.Context(), &hcloud.LoadBalancer{ID: lb.ID}, hcloud.LoadBalancerUpdateOpts{Labels: lb.Labels})
	require.NoError(c.t, err)
}
