package tests_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// addPool adds servers to the network with the label pool=<name>, and returns their IDs.
func (c *cluster) addPool(name string, size int) []int64 {
	ids := make([]int64, size)
	for i := range ids {
		ids[i] = c.AddServer(simulator.Server{Name: fmt.Sprint(name, "-", i+1), Network: c.network, Labels: map[string]string{"pool": name}})
	}
	return ids
}

func TestANewSelectorComesBeforeTheOldOneGoesIfBothFit(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		poolSize          int
		consent           inputs
		warnings, effects []string
	}{
		"room for both": {poolSize: 2, effects: []string{"add_target", "remove_target"}},
		"no room for both": {
			poolSize: 13, // lb11 takes 25.
			consent:  stoppingTraffic,
			warnings: []string{"the old ones would go first, which interrupts traffic"},
			effects:  []string{"remove_target", "add_target"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withNodes(0, 0))
			c.addPool("a", tc.poolSize)
			successors := c.addPool("b", tc.poolSize)
			s := c.stack()
			s.declare(inputs{"labelSelectors": []string{"pool=a"}})
			s.up()

			s.declare(merged(tc.consent, inputs{"labelSelectors": []string{"pool=b"}}))

			assert.Equal(t, tc.effects, s.change(tc.warnings...))
			assert.Equal(t, []string{"private pool=b"}, c.loadBalancer(apiName).targetRoutes())
			assert.Equal(t, successors, c.loadBalancer(apiName).servers())
		})
	}
}

func TestListsAreKeyedByContentAndNotByPosition(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	first, middle, last := c.controlPlanes[0], c.controlPlanes[1], c.controlPlanes[2]
	s := c.stack()
	s.declare(inputs{"serverIds": idTexts(first, middle, last), "services": listeningOn(8000, 9000)})
	s.up()

	s.declare(inputs{"serverIds": idTexts(last, middle, first), "services": listeningOn(9000, 8000)})
	s.upChangesNothing()

	s.declare(inputs{"serverIds": idTexts(last, first), "services": listeningOn(9000, 8000)})
	writes := c.writesDuring(func() { s.change() })
	lb := c.loadBalancer(apiName)
	assert.Equal(t, []string{fmt.Sprintf("POST /load_balancers/%d/actions/remove_target", lb.ID)}, writes)
	assert.Equal(t, []int64{first, last}, lb.servers())
}

func TestChangingOneServiceLeavesItsNeighboursAlone(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	plain := inputs{"listenPort": 8443, "protocol": "http"}
	tuned := inputs{
		"listenPort": 8443, "protocol": "http", "destinationPort": 30443, "proxyProtocol": true,
		"http": inputs{"stickySessions": true, "cookieName": "route", "cookieLifetime": 600, "timeoutIdle": 120},
		"healthCheck": inputs{
			"port": 10254, "interval": 5, "timeout": 2, "retries": 1, "tls": true,
			"path": "/healthz", "domain": "example.com", "response": "ok", "statusCodes": []string{"204"},
		},
	}
	declare := func(services ...inputs) { s.declare(inputs{"services": services}) }
	declare(inputs{"listenPort": 80}, inputs{"listenPort": 443}, plain)
	s.up()
	original := c.loadBalancer(apiName)

	declare(inputs{"listenPort": 8080}, inputs{"listenPort": 443}, plain)
	assert.Equal(t, []string{"add_service", "delete_service"}, s.change("port 80 is no longer served"))
	assert.Equal(t, []int{443, 6443, 8080, 8443}, c.loadBalancer(apiName).ports())

	https := inputs{"listenPort": 443, "protocol": "https", "certificateIds": idTexts(c.AddCertificate("web"))}
	declare(inputs{"listenPort": 8080}, https, tuned)
	assert.ElementsMatch(t, []string{"delete_service", "add_service", "update_service"}, s.change("port 443", "interrupts"))
	assert.Equal(t, "https", c.loadBalancer(apiName).serviceOn(443).Protocol)
	assert.Equal(t, 30443, c.loadBalancer(apiName).serviceOn(8443).DestinationPort)

	declare(inputs{"listenPort": 8080}, https, plain)
	assert.Equal(t, []string{"update_service"}, s.change())
	assert.Equal(t, original.serviceOn(8443), c.loadBalancer(apiName).serviceOn(8443), "removed fields return to their defaults")
	assert.Equal(t, original.serviceOn(6443), c.loadBalancer(apiName).serviceOn(6443))
}

func TestOldServicesMakeRoomWhenTheTypeIsFull(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		from, to inputs
		effects  []string
		ports    []int
	}{
		"a port changes with every slot in use": {
			from:    inputs{"services": listeningOn(80, 81, 82, 83)},
			to:      inputs{"services": listeningOn(81, 82, 83, 8080)},
			effects: []string{"delete_service", "add_service"},
			ports:   []int{81, 82, 83, 6443, 8080},
		},
		"the type shrinks along with the services": {
			from:    inputs{"type": "lb21", "services": listeningOn(80, 81, 82, 83, 84)},
			to:      inputs{"type": "lb11", "services": listeningOn(81, 82, 83, 84)},
			effects: []string{"delete_service", "change_type"},
			ports:   []int{81, 82, 83, 84, 6443},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.declare(tc.from)
			s.up()

			s.declare(tc.to)

			assert.Equal(t, tc.effects, s.change("port 80 is no longer served"))
			assert.Equal(t, tc.ports, c.loadBalancer(apiName).ports())
			assert.Equal(t, "lb11", c.loadBalancer(apiName).LoadBalancerType.Name)
		})
	}
}

func TestARedirectAndAServiceTakeTurnsOnPort80(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 2))
	certificates := idTexts(c.AddCertificate("web"))
	s := c.stack()
	declare := func(redirect bool) {
		s.declare(inputs{"role": "ingress", "defaultServices": !redirect, "services": []inputs{
			{"listenPort": 443, "protocol": "https", "certificateIds": certificates, "http": inputs{"redirectHttp": redirect}},
		}})
	}
	declare(false)
	s.up()
	original := c.loadBalancer(ingressName)

	declare(true)
	assert.Equal(t, []string{"delete_service", "update_service"}, s.change("port 80 is no longer served"))
	assert.Equal(t, []int{443}, c.loadBalancer(ingressName).ports())
	assert.True(t, c.loadBalancer(ingressName).serviceOn(443).HTTP.RedirectHTTP)

	declare(false)
	assert.Equal(t, []string{"update_service", "add_service"}, s.change("interrupts traffic on port 80"))
	assert.ElementsMatch(t, original.Services, c.loadBalancer(ingressName).Services)
}
