package harness

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// The effects of a trial, which adds and deletes a service on the highest port.
const (
	TrialBegins = "add_service for a trial"
	TrialEnds   = "delete_service for a trial"
)

func IsForATrial(r simulator.Request) bool { return strings.Contains(r.Body, `"listen_port":65535`) }

// TriedUpdate is what changing a port that serves does.
var TriedUpdate = []string{TrialBegins, TrialEnds, "update_service"}

// EffectsOf returns the writes that Hetzner accepted while f ran, in order: an action by its name,
// such as "add_target", and anything else like "PUT load_balancers".
func (c *Cluster) EffectsOf(f func()) []string {
	before := len(c.Writes())
	f()
	var effects []string
	for _, r := range c.Writes()[before:] {
		switch {
		case r.Status >= http.StatusBadRequest:
		case IsForATrial(r):
			effects = append(effects, path.Base(r.Path)+" for a trial")
		case strings.Contains(r.Path, "/actions/"):
			effects = append(effects, path.Base(r.Path))
		default:
			effects = append(effects, r.Method+" "+strings.Split(r.Path, "/")[1])
		}
	}
	return effects
}

// Change makes the declared change in one `up`, and returns its effects. The preview before it must
// warn with each fragment, or of no interruption if there is none. The preview after it must be empty.
func (s *Stack) Change(warnings ...string) []string {
	s.T.Helper()
	assert.Empty(s.T, s.Cluster.WritesDuring(func() {
		warned := WarningsOf(s.Preview())
		for _, fragment := range warnings {
			assert.Contains(s.T, warned, fragment)
		}
		if len(warnings) == 0 {
			assert.NotContains(s.T, warned, "interrupt")
		}
	}))
	effects := s.Cluster.EffectsOf(func() { s.Up() })
	s.AssertSettled()
	return effects
}

// AssertServesAPI asserts that the project's one load balancer is the default one, whole, at address.
func (c *Cluster) AssertServesAPI(address string) {
	c.T.Helper()
	lb := c.LoadBalancer(APIName)
	assert.Len(c.T, c.LoadBalancers(), 1)
	assert.Equal(c.T, address, lb.PrivateIP())
	assert.Equal(c.T, []int{6443}, lb.Ports())
	assert.Equal(c.T, []string{"private " + DefaultSelector}, lb.Routes())
	assert.Equal(c.T, c.ControlPlanes, lb.Servers())
}

func Describe(steps []sandbox.Step) []string {
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = step.String()
	}
	return lines
}

// AssertNothingTakenOff asserts that none of a run's effects interrupts traffic.
func AssertNothingTakenOff(t *testing.T, effects []string) {
	t.Helper()
	for _, removal := range []string{"DELETE load_balancers", "DELETE zones", "delete_service", "remove_target", "detach_from_network"} {
		assert.NotContains(t, effects, removal)
	}
}

func (c *Cluster) Dump() string {
	c.T.Helper()
	snapshot, err := c.Snapshot()
	require.NoError(c.T, err)
	return string(snapshot)
}

// Contents lists what components can make in the project. It has no IDs or public addresses,
// since a leftover may be taken over or made again.
func (c *Cluster) Contents() (lines []string) {
	c.T.Helper()
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	holders := map[string]string{}
	for _, live := range c.LoadBalancers() {
		lb := LoadBalancer{live}
		add("%s at %s", lb.Name, lb.PrivateIP())
		for _, service := range lb.Services {
			add("%s: %s %d", lb.Name, service.Protocol, service.ListenPort)
		}
		for _, route := range lb.Routes() {
			add("%s: target %s", lb.Name, route)
		}
		for address, name := range map[string]string{lb.PublicNet.IPv4.IP: lb.PublicNet.IPv4.DNSPtr, lb.PublicNet.IPv6.IP: lb.PublicNet.IPv6.DNSPtr} {
			holders[address] = lb.Name
			if strings.HasSuffix(name, ".example.com") {
				add("%s: reverse DNS %s", lb.Name, name)
			}
		}
	}

	zones, err := c.Client().Zone.All(c.T.Context())
	require.NoError(c.T, err)
	for _, zone := range zones {
		for record, addresses := range c.Records(zone.ID) {
			for _, address := range addresses {
				add("record %s: %s", record, holders[address])
			}
		}
	}
	certificates, err := c.Client().Certificate.All(c.T.Context())
	require.NoError(c.T, err)
	for _, certificate := range certificates {
		add("certificate %v", certificate.DomainNames)
	}
	return lines
}
