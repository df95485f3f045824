package tests_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests are about going back to earlier inputs after a run that died between a write and its
// record. The state matches those inputs then, so it takes --refresh for the engine to see what to do.

const anyServiceUpdate = "/load_balancers/*/actions/update_service"

var forwardedElsewhere = inputs{"services": []inputs{{"listenPort": 6443, "destinationPort": 7443}}}

func (c *cluster) stackKilledWhileForwardingElsewhere() *stack {
	c.t.Helper()
	s := c.stack()
	s.declare(nil)
	s.up()
	s.declare(forwardedElsewhere)
	s.upKilledAfter(simulator.Fault{Path: anyServiceUpdate})
	return s
}

func TestARevertRestoresTheValuesThatAKilledRunWrote(t *testing.T) {
	t.Parallel()
	update := simulator.Fault{Method: http.MethodPut, Path: "/load_balancers/*"}
	action := func(name string) simulator.Fault { return simulator.Fault{Path: "/load_balancers/*/actions/" + name} }
	web := func(settings inputs) inputs {
		settings["listenPort"], settings["protocol"] = 80, "http"
		return inputs{"services": []inputs{settings}}
	}
	for name, tc := range map[string]struct {
		declared, next inputs
		last           simulator.Fault
	}{
		"name":         {nil, inputs{"name": "other"}, update},
		"protection":   {nil, inputs{"deleteProtection": true}, action("change_protection")},
		"smaller type": {inputs{"type": "lb21", "services": listeningOn(1, 2, 3, 4, 5)}, nil, action("change_type")},
		"destination":  {nil, forwardedElsewhere, action("update_service")},
		"HTTP":         {web(inputs{}), web(inputs{"http": inputs{"stickySessions": true}}), action("update_service")},
		"certificate": {
			secured,
			inputs{"services": []inputs{{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"www.example.com"}}}},
			action("update_service"),
		},
		"address record": {
			named,
			inputs{"hostname": "api.example.com", "dnsZone": "example.com", "publicInterface": false},
			simulator.Fault{Path: anyRecord + "/*/*/actions/set_records"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			zone := c.AddZone("example.com")
			values := func() []any {
				lb := c.LoadBalancers()[0]
				services := map[int]any{}
				for _, service := range lb.Services {
					services[service.ListenPort] = service
				}
				return []any{lb.Name, lb.Labels, lb.Algorithm, lb.Protection, lb.LoadBalancerType.Name, services, c.addressRecords(zone)}
			}
			s := c.stack()
			s.declare(tc.declared)
			s.up()
			before := values()

			s.declare(tc.next)
			s.upKilledAfter(tc.last)
			require.NotEqual(t, before, values())
			s.declare(tc.declared)
			s.up("--refresh")

			assert.Equal(t, before, values())
			s.settled()
			s.settled("--refresh")
		})
	}
}

func TestAnEditThatUndoesAKilledRunThroughAnotherInputIsARevert(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"role": "ingress"})
	s.up()
	s.declare(inputs{"role": "ingress", "cloudControllerManaged": true})
	s.upKilledAfter(simulator.Fault{Path: "/load_balancers/*/actions/change_protection"})

	s.declare(inputs{"role": "ingress", "cloudControllerManaged": true, "deleteProtection": false})
	assert.Contains(t, warningsOf(s.up()), `deleteProtection: is "true" in Hetzner and "false" here`)
	s.up("--refresh")

	assert.False(t, c.loadBalancer(ingressName).Protection.Delete)
	s.settled()
}

func TestARevertThatFailsIsFinishedByTheNextRun(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stackKilledWhileForwardingElsewhere()

	s.declare(inputs{"algorithm": "least_connections"})
	for _, path := range []string{"/load_balancers/*/actions/change_algorithm", anyServiceUpdate} {
		c.Inject(simulator.Fault{Path: path, Code: "invalid_input"})
		s.failed(s.tryUp("--refresh"), "invalid_input")
	}
	s.up()

	assert.Equal(t, 6443, c.loadBalancer(apiName).serviceOn(6443).DestinationPort)
	s.settled()
}

func TestARevertBringsBackWhatAKilledRunRemoved(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		declared, next inputs
		last           string
	}{
		"target":  {nil, inputs{"labelSelectors": []string{"cluster=prod"}}, "remove_target"},
		"service": {inputs{"services": listeningOn(8080)}, nil, "delete_service"},
	} {
		for _, failures := range []int{1, 2} {
			t.Run(fmt.Sprintf("%s after %d failed runs", name, failures), func(t *testing.T) {
				t.Parallel()
				c := newCluster(t)
				parts := func() []any { return []any{c.loadBalancer(apiName).routes(), c.loadBalancer(apiName).ports()} }
				s := c.stack()
				s.declare(tc.declared)
				s.up()
				before := parts()

				s.declare(tc.next)
				s.upKilledAfter(simulator.Fault{Path: "/load_balancers/*/actions/" + tc.last})
				if failures == 2 {
					s.declare(inputs{"labelSelectors": []string{"cluster=prod"}, "services": listeningOn(9090)})
					c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/add_service", Code: "invalid_input"})
					s.failed(s.tryUp(), "invalid_input")
				}
				s.declare(tc.declared)
				if up := s.up(); name == "service" {
					assert.Contains(t, warningsOf(up), "missing in Hetzner: the service on port 8080. Run `pulumi up --refresh`")
					s.up("--refresh")
				}

				assert.Equal(t, before, parts())
				s.settled()
				s.settled("--refresh")
			})
		}
	}
}

func TestARevertOfRefusedInputsChangesNothing(t *testing.T) {
	t.Parallel()
	c := newFurnishedCluster(t)
	s := c.stack()
	s.declare(c.everything(1))
	s.up()
	mistaken := c.everything(1)
	mistaken["type"] = "lb99"
	s.declare(mistaken)
	s.refused("lb99")

	s.declare(c.everything(1))

	s.settled()
	s.upChangesNothing()
}

func TestARevertRestoresTheNamesThatAKilledRunRemoved(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		declared, next inputs
		lost           simulator.Fault
	}{
		"reverse DNS": {inputs{"hostname": "api.example.com"}, inputs{"hostname": "new.example.com"}, simulator.Fault{Path: anyPointer}},
		"certificate": {secured, nil, simulator.Fault{Method: http.MethodDelete, Path: "/certificates/*"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			zone := c.AddZone("example.com")
			names := func() []any {
				certificates, err := c.Client().Certificate.All(t.Context())
				require.NoError(t, err)
				return []any{c.addressRecords(zone), c.loadBalancer(apiName).PublicNet, len(certificates)}
			}
			s := c.stack()
			s.declare(tc.declared)
			s.up()
			before := names()

			s.declare(tc.next)
			s.upKilledAfter(tc.lost)
			require.NotEqual(t, before, names())
			s.declare(tc.declared)
			assert.Contains(t, warningsOf(s.preview()), "missing in Hetzner")
			s.up("--refresh")

			assert.Equal(t, before, names())
			s.settled()
			s.settled("--refresh")
		})
	}
}

func TestARevertLeavesTheRecordsThatAFailedRunNeverReached(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	s.declare(named)
	s.up()
	s.declare(inputs{"hostname": "new.example.com", "dnsZone": "example.com", "algorithm": "least_connections"})
	c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/change_algorithm", Code: "invalid_input"})
	s.failed(s.tryUp())

	s.declare(named)

	assert.Empty(t, c.writesDuring(func() { s.up() }))
}
