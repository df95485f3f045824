package recovery_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about going back to earlier inputs after a run that died between a write and its
// record. The state matches those inputs then, so it takes --refresh for the engine to see what to do.

func TestARevertRestoresTheValuesThatAKilledRunWrote(t *testing.T) {
	t.Parallel()
	update := simulator.Fault{Method: http.MethodPut, Path: "/load_balancers/*"}
	action := func(name string) simulator.Fault { return simulator.Fault{Path: "/load_balancers/*/actions/" + name} }
	web := func(settings Inputs) Inputs {
		settings["listenPort"], settings["protocol"] = 80, "http"
		return Inputs{"services": []Inputs{settings}}
	}
	for name, tc := range map[string]struct {
		declared, next Inputs
		last           simulator.Fault
	}{
		"name":         {nil, Inputs{"name": "other"}, update},
		"protection":   {nil, Inputs{"deleteProtection": true}, action("change_protection")},
		"smaller type": {Inputs{"type": "lb21", "services": ListeningOn(1, 2, 3, 4, 5)}, nil, action("change_type")},
		"destination":  {nil, ForwardedElsewhere, action("update_service")},
		"HTTP":         {web(Inputs{}), web(Inputs{"http": Inputs{"stickySessions": true}}), action("update_service")},
		"certificate": {
			Secured,
			Inputs{"services": []Inputs{{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"www.example.com"}}}},
			action("update_service"),
		},
		"address record": {
			Named,
			Inputs{"hostname": "api.example.com", "dnsZone": "example.com", "publicInterface": false},
			simulator.Fault{Path: AnyRecord + "/*/*/actions/set_records"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			zone := c.AddZone("example.com")
			values := func() []any {
				lb := c.LoadBalancers()[0]
				services := map[int]any{}
				for _, service := range lb.Services {
					services[service.ListenPort] = service
				}
				return []any{lb.Name, lb.Labels, lb.Algorithm, lb.Protection, lb.LoadBalancerType.Name, services, c.AddressRecords(zone)}
			}
			s := c.NewStack()
			s.Declare(tc.declared)
			s.Up()
			before := values()

			s.Declare(tc.next)
			s.UpKilledAfter(tc.last)
			require.NotEqual(t, before, values())
			s.Declare(tc.declared)
			s.Up("--refresh")

			assert.Equal(t, before, values())
			s.AssertSettled()
			s.AssertSettled("--refresh")
		})
	}
}

func TestAnEditThatUndoesAKilledRunThroughAnotherInputIsARevert(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"role": "ingress"})
	s.Up()
	s.Declare(Inputs{"role": "ingress", "cloudControllerManaged": true})
	s.UpKilledAfter(simulator.Fault{Path: "/load_balancers/*/actions/change_protection"})

	s.Declare(Inputs{"role": "ingress", "cloudControllerManaged": true, "deleteProtection": false})
	assert.Contains(t, WarningsOf(s.Up()), `deleteProtection: is "true" in Hetzner and "false" here`)
	s.Up("--refresh")

	assert.False(t, c.LoadBalancer(IngressName).Protection.Delete)
	s.AssertSettled()
}

func TestARevertBringsBackWhatAKilledRunRemoved(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		declared, next Inputs
		last           string
	}{
		"target":  {nil, Inputs{"labelSelectors": []string{"cluster=prod"}}, "remove_target"},
		"service": {Inputs{"services": ListeningOn(8080)}, nil, "delete_service"},
	} {
		for _, failures := range []int{1, 2} {
			t.Run(fmt.Sprintf("%s after %d failed runs", name, failures), func(t *testing.T) {
				t.Parallel()
				c := NewCluster(t)
				parts := func() []any { return []any{c.LoadBalancer(APIName).Routes(), c.LoadBalancer(APIName).Ports()} }
				s := c.NewStack()
				s.Declare(tc.declared)
				s.Up()
				before := parts()

				s.Declare(tc.next)
				s.UpKilledAfter(simulator.Fault{Path: "/load_balancers/*/actions/" + tc.last})
				if failures == 2 {
					s.Declare(Inputs{"labelSelectors": []string{"cluster=prod"}, "services": ListeningOn(9090)})
					c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/add_service", Code: "invalid_input"})
					s.AssertFailed(s.TryUp(), "invalid_input")
				}
				s.Declare(tc.declared)
				if up := s.Up(); name == "service" {
					assert.Contains(t, WarningsOf(up), "missing in Hetzner: the service on port 8080. Run `pulumi up --refresh`")
					s.Up("--refresh")
				}

				assert.Equal(t, before, parts())
				s.AssertSettled()
				s.AssertSettled("--refresh")
			})
		}
	}
}

func TestARevertRestoresTheNamesThatAKilledRunRemoved(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		declared, next Inputs
		lost           simulator.Fault
	}{
		"reverse DNS": {Inputs{"hostname": "api.example.com"}, Inputs{"hostname": "new.example.com"}, simulator.Fault{Path: AnyPointer}},
		"certificate": {Secured, nil, simulator.Fault{Method: http.MethodDelete, Path: "/certificates/*"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			zone := c.AddZone("example.com")
			names := func() []any {
				certificates, err := c.Client().Certificate.All(t.Context())
				require.NoError(t, err)
				return []any{c.AddressRecords(zone), c.LoadBalancer(APIName).PublicNet, len(certificates)}
			}
			s := c.NewStack()
			s.Declare(tc.declared)
			s.Up()
			before := names()

			s.Declare(tc.next)
			s.UpKilledAfter(tc.lost)
			require.NotEqual(t, before, names())
			s.Declare(tc.declared)
			assert.Contains(t, WarningsOf(s.Preview()), "missing in Hetzner")
			s.Up("--refresh")

			assert.Equal(t, before, names())
			s.AssertSettled()
			s.AssertSettled("--refresh")
		})
	}
}

func TestARevertLeavesTheRecordsThatAFailedRunNeverReached(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(Named)
	s.Up()
	s.Declare(Inputs{"hostname": "new.example.com", "dnsZone": "example.com", "algorithm": "least_connections"})
	c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/change_algorithm", Code: "invalid_input"})
	s.AssertFailed(s.TryUp())

	s.Declare(Named)

	assert.Empty(t, c.WritesDuring(func() { s.Up() }))
}
