package tests_test

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

// This file tells what a run did to a load balancer, and what its preview said that would cost.

// effectsOf returns the writes that Hetzner accepted while f ran, in order: an action by its name,
// such as "add_target", and anything else like "PUT load_balancers".
func (c *cluster) effectsOf(f func()) []string {
	before := len(c.Writes())
	f()
	var effects []string
	for _, r := range c.Writes()[before:] {
		switch {
		case r.Status >= http.StatusBadRequest:
		case strings.Contains(r.Path, "/actions/"):
			effects = append(effects, path.Base(r.Path))
		default:
			effects = append(effects, r.Method+" "+strings.Split(r.Path, "/")[1])
		}
	}
	return effects
}

// change makes the declared change in one `up`, and returns its effects. The preview before it must
// warn with each fragment, or of no interruption if there is none. The preview after it must be empty.
func (s *stack) change(warnings ...string) []string {
	s.t.Helper()
	assert.Empty(s.t, s.cluster.writesDuring(func() {
		warned := warningsOf(s.preview())
		for _, fragment := range warnings {
			assert.Contains(s.t, warned, fragment)
		}
		if len(warnings) == 0 {
			assert.NotContains(s.t, warned, "interrupt")
		}
	}))
	effects := s.cluster.effectsOf(func() { s.up() })
	s.settled()
	return effects
}

func warningsOf(result sandbox.Result) string { return strings.Join(result.Messages("warning"), "\n") }

// deleteAtConsole deletes a load balancer behind Pulumi's back.
func (c *cluster) deleteAtConsole(lb loadBalancer) {
	c.t.Helper()
	_, _, err := c.Client().LoadBalancer.DeleteWithResult(c.t.Context(), &hcloud.LoadBalancer{ID: lb.ID})
	require.NoError(c.t, err)
}

// assertServesAPI asserts that the project's one load balancer is the default one, whole, at address.
func (c *cluster) assertServesAPI(address string) {
	c.t.Helper()
	lb := c.loadBalancer(apiName)
	assert.Len(c.t, c.LoadBalancers(), 1)
	assert.Equal(c.t, address, lb.privateIP())
	assert.Equal(c.t, []int{6443}, lb.ports())
	assert.Equal(c.t, []string{"private " + defaultSelector}, lb.targetRoutes())
	assert.Equal(c.t, c.controlPlanes, lb.servers())
}

// targetRoutes describes each target like "private pool=a" or "public 4711".
func (lb loadBalancer) targetRoutes() []string {
	var routes []string
	for _, target := range lb.Targets {
		route := "public "
		if target.UsePrivateIP {
			route = "private "
		}
		switch {
		case target.LabelSelector != nil:
			route += target.LabelSelector.Selector
		case target.Server != nil:
			route += fmt.Sprint(target.Server.ID)
		default:
			route += target.IP.IP
		}
		routes = append(routes, route)
	}
	return routes
}

// serviceOn returns the service on a listen port, or the zero value.
func (lb loadBalancer) serviceOn(port int) schema.LoadBalancerService {
	if i := slices.IndexFunc(lb.Services, func(s schema.LoadBalancerService) bool { return s.ListenPort == port }); i >= 0 {
		return lb.Services[i]
	}
	return schema.LoadBalancerService{}
}

// listeningOn declares a plain service on each port.
func listeningOn(ports ...int) []inputs {
	services := make([]inputs, len(ports))
	for i, port := range ports {
		services[i] = inputs{"listenPort": port}
	}
	return services
}

// lookedUpID is a variable that holds a resource's ID as a number, since the YAML host refuses the
// resource's own ID, a string, in an integer input.
func lookedUpID(function, resource string) inputs {
	return inputs{"fn::invoke": inputs{"function": function, "arguments": inputs{"name": "${" + resource + ".name}"}, "return": "id"}}
}
