package tests_test

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests are about runs that do only a part of their work, and about the runs after them.

func TestARunAimedAtTheLoadBalancerLeavesItsPartsToTheNext(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.addPool("a", 14)
	c.addPool("b", 14)
	s := c.stack()
	s.declare(inputs{"type": "lb21", "labelSelectors": []string{"pool=a"}, "services": listeningOn(1, 2, 3, 4)})
	s.up()

	s.declare(merged(stoppingTraffic, inputs{"labelSelectors": []string{"pool=b"}, "services": listeningOn(1, 2, 3, 5)}))
	assert.Equal(t, []string{"change_type"}, c.effectsOf(func() { s.up("--target", apiURN) }))

	s.up()
	assert.Equal(t, []int{1, 2, 3, 5, 6443}, c.loadBalancer(apiName).ports())
	assert.Equal(t, []string{"private pool=b"}, c.loadBalancer(apiName).routes())
}

func TestARunThatLeavesOutTheNamesAndADroppedTargetKeepsTheStateWhole(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	var hosts []string
	for _, name := range "abcdefghijkl" {
		hosts = append(hosts, string(name)+".example.com")
	}
	names := inputs{"additionalHostnames": hosts, "dnsZone": "example.com"}
	s.declare(merged(names, inputs{"labelSelectors": []string{defaultSelector, "pool=a", "pool=b", "pool=c"}}))
	publisher := s.up().StepsOf("hcloudx:index:DnsPublisher")
	require.Len(t, publisher, 1)

	s.declare(names)
	s.up("--refresh", "--target", string(publisher[0].URN))
	assert.Len(t, c.loadBalancer(apiName).Targets, 4)

	s.up()
	assert.Len(t, c.loadBalancer(apiName).Targets, 1)
}

func TestARunThatOnlyOpensThePublicInterfaceKeepsTheStateWhole(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"publicInterface": false})
	address := s.up().StepsOf("hcloudx:index:PrivateAddress")
	require.Len(t, address, 1)

	s.declare(nil)
	c.SetActionTime(time.Second) // The service is then registered while the address child is at work.
	s.up("--target", string(address[0].URN))
	assert.True(t, c.loadBalancer(apiName).PublicNet.Enabled)

	s.up()
	s.settled()
}

func TestARunThatLeavesOutANewNameWritesNoRecordForIt(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declare(inputs{"additionalHostnames": []string{"www.example.com"}, "dnsZone": "example.com"})
	publisher := s.up().StepsOf("hcloudx:index:DnsPublisher")
	require.Len(t, publisher, 1)

	s.declare(inputs{"additionalHostnames": []string{"new.example.com", "www.example.com"}, "dnsZone": "example.com"})
	assert.Empty(t, c.writesDuring(func() { s.up("--target", string(publisher[0].URN)) }))

	s.up()
	assert.Equal(t, pointingTo([]string{"new", "www"}, c.loadBalancer(apiName)), c.records(zone))
}

func TestALoadBalancerThatIsMadeAgainWithoutItsAddressChildTakesNoOtherAddress(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(handedOver(inputs{"name": apiName, "deleteProtection": false}))
	address := s.up().StepsOf("hcloudx:index:PrivateAddress")
	require.Len(t, address, 1)
	ip := c.loadBalancer(apiName).privateIP()
	_, _, err := c.Client().LoadBalancer.DeleteWithResult(t.Context(), &hcloud.LoadBalancer{ID: c.loadBalancer(apiName).ID})
	require.NoError(t, err)

	partial := []string{"--refresh", "--exclude", string(address[0].URN)}
	s.failed(s.Preview(t.Context(), partial...), "run a plain `pulumi up`")
	s.up(partial...)
	assert.Empty(t, c.loadBalancer(apiName).PrivateNet)

	assertNothingTakenOff(t, c.effectsOf(func() { s.up() }))
	assert.Equal(t, ip, c.loadBalancer(apiName).privateIP())
	s.settled()
}

func TestARetainedLoadBalancerIsNotReplacedOnRequest(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declareAll(resources{"api": withOptions(c.component(nil), inputs{"retainOnDelete": true})})
	s.up()
	original := c.loadBalancer(apiName)

	assert.Empty(t, c.writesDuring(func() {
		s.failed(s.Up(t.Context(), "--replace", apiURN), "the retainOnDelete option forbids")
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
			s.failed(s.Up(t.Context(), "--replace", apiURN))
			c.ClearFaults()

			if fault.FailAction {
				s.failed(s.Up(t.Context()), "Set adopt", "state delete")
				s.forget(apiURN)
				s.declare(inputs{"adopt": idText(original.ID)})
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
	first.upRefusedAt(simulator.Fault{Path: anyPointer, Before: holdUntil(func() bool { return len(c.loadBalancer(apiName).ports()) > 0 })})
	second.declare(c.takingOver(apiName))
	second.up()

	first.leavesWithoutAWrite(func(s *stack) sandbox.Result { return s.Destroy(t.Context()) })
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

func TestARecordSetThatTheStateHasLostIsLeftUntilItIsDeleted(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := &hcloud.Zone{ID: c.AddZone("example.com")}
	s := c.stack()
	s.declare(named)
	s.up()
	records := c.addressRecords(zone.ID)
	s.forget("urn:pulumi:dev::sandbox::" + sandbox.ComponentType + "$hcloud:index/zoneRrset:ZoneRrset::api-dns-a")

	assert.Empty(t, c.writesDuring(func() { s.failed(s.Up(t.Context()), "the A record of api.example.com", "delete it and run again") }))

	_, _, err := c.Client().Zone.DeleteRRSet(t.Context(), &hcloud.ZoneRRSet{Zone: zone, Name: "api", Type: hcloud.ZoneRRSetTypeA})
	require.NoError(t, err)
	s.up()
	assert.Equal(t, records, c.addressRecords(zone.ID))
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
	s.failed(s.Up(t.Context()))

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
	assert.Contains(t, warnings, "made by a run that did not finish")
	assertNoneShown(t, "the warnings", warnings, []string{"bilby", "dingo", "quokka", "wombat", "numbat"})
}

func (c *cluster) relabel(name string, edit func(map[string]string)) {
	c.t.Helper()
	lb := c.loadBalancer(name)
	edit(lb.Labels)
	_, _, err := c.Client().LoadBalancer.Update(c.t.Context(), &hcloud.LoadBalancer{ID: lb.ID}, hcloud.LoadBalancerUpdateOpts{Labels: lb.Labels})
	require.NoError(c.t, err)
}
