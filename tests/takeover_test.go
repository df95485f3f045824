package tests_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const publishesAPI = "would publish the Kubernetes API"

// addServing adds a load balancer in the cluster's network, with one private selector.
func (c *cluster) addServing(name string, labels map[string]string, selector string, services ...hcloud.LoadBalancerAddServiceOpts) loadBalancer {
	c.t.Helper()
	return c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: name, Network: c.network, Labels: labels}, services: services, selectors: []string{selector},
	})
}

func TestAnAdoptionThatForgetsTheRoleIsRefusedAndEachRemedyWorks(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		labels   map[string]string
		remedy   inputs
		warnings []string
		ports    []int
		endpoint string
	}{
		"role": {map[string]string{"role": "ingress"}, inputs{"role": "ingress"}, nil, []int{80, 443}, ""},
		"defaultServices": {
			nil,
			inputs{"defaultServices": false},
			[]string{`adopting adds selector "` + defaultSelector + `"`, "It is the role's default"},
			[]int{80, 443},
			"",
		},
		"services": {
			map[string]string{serviceUIDLabel: "a1b2c3"},
			inputs{"services": listeningOn(6443)},
			[]string{"services[0].listenPort: adopting opens port 6443", "the cloud controller has marked"},
			[]int{80, 443, 6443},
			":6443",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withNodes(1, 1))
			lb := c.addServing("web", tc.labels, workerSelector, forwarding(80, 30080), forwarding(443, 30443))
			s := c.stack()
			s.declare(inputs{"adopt": "web"})
			s.refused("role: ", publishesAPI, `Set role to "ingress", or defaultServices to false`, "list port 6443 in services")

			s.declare(merged(inputs{"adopt": "web"}, tc.remedy))
			assertNothingTakenOff(t, s.change(tc.warnings...))

			assert.Equal(t, tc.ports, c.loadBalancer("web").ports())
			assert.Equal(t, "https://"+lb.PublicNet.IPv4.IP+tc.endpoint, s.output("endpoint"))
		})
	}
}

func TestAStackThatHasAdoptedIsNotRefusedForItsRole(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	c.addServing("web", map[string]string{"role": "ingress"}, workerSelector, forwarding(80, 80))
	s := c.stack()
	s.declare(inputs{"adopt": "web", "defaultServices": false})
	s.up()

	s.declare(inputs{"adopt": "web"})

	assert.Equal(t, []string{"add_service"}, s.change())
	assert.Equal(t, []int{80, 6443}, c.loadBalancer("web").ports())
}

func TestAnAdoptionNamesWhatItOpensAddsAndReroutesWhateverTheShape(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 2))
	terminating := forwarding(443, 80)
	terminating.Protocol = hcloud.LoadBalancerServiceProtocolHTTPS
	terminating.HTTP = &hcloud.LoadBalancerAddServiceOptsHTTP{Certificates: []*hcloud.Certificate{{ID: c.AddCertificate("uploaded")}}}
	c.addServing("kops", nil, defaultSelector, forwarding(443, 443), forwarding(3988, 3988))
	c.addServing("api", nil, defaultSelector, forwarding(22, 22), forwarding(8443, 6443))
	c.addServing("secure", nil, workerSelector, terminating)
	c.addServing("redirected", nil, workerSelector, terminating)
	mixed := c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "mixed", Network: c.network},
		services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(8080, 30080)},
		servers:      c.workers[:1], publicTargets: true,
	})
	_, _, err := c.Client().LoadBalancer.AddServerTarget(t.Context(), &hcloud.LoadBalancer{ID: mixed.ID},
		hcloud.LoadBalancerAddServerTargetOpts{Server: &hcloud.Server{ID: c.workers[1]}, UsePrivateIP: new(true)})
	require.NoError(t, err)
	shapes := map[string]struct {
		in       inputs
		warnings []string
		ports    []int
		endpoint string
	}{
		"kops":   {inputs{"defaultServices": false}, []string{"not declared"}, []int{443, 3988}, ""},
		"api":    {inputs{"defaultServices": false}, []string{"not declared"}, []int{22, 8443}, ":8443"},
		"secure": {inputs{"role": "ingress"}, []string{"opens port 80, a default of the role"}, []int{80, 443}, ""},
		"redirected": {
			inputs{"role": "ingress", "defaultServices": false, "services": []inputs{{"listenPort": 443, "http": inputs{"redirectHttp": true}}}},
			[]string{"opens port 80, to redirect it to port 443"},
			[]int{443},
			"",
		},
		"mixed": {
			inputs{
				"role": "combined", "services": []inputs{{"listenPort": 8080, "destinationPort": 80}},
				"serverIds": idTexts(c.workers[0], c.workers[1], c.controlPlanes[0]),
			},
			[]string{
				"opens port 80,", "opens port 443,", "opens port 6443,", "traffic of port 8080 to port 80 of the targets, and no longer to 30080",
				"serverIds[2]: adopting adds server " + idText(c.controlPlanes[0]),
			},
			[]int{80, 443, 6443, 8080},
			":6443",
		},
	}
	program := sandbox.Program{Resources: resources{}, Outputs: inputs{}}
	for name, shape := range shapes {
		program.Resources[name], program.Outputs[name] = c.component(merged(inputs{"adopt": name}, shape.in)), "${"+name+".endpoint}"
	}
	s := c.stack()
	s.program(program)

	preview := s.preview()
	assertNothingTakenOff(t, c.effectsOf(func() { s.up() }))

	for name, shape := range shapes {
		own := preview
		own.Diagnostics = slices.DeleteFunc(slices.Clone(own.Diagnostics), func(d sandbox.Diagnostic) bool { return !strings.Contains(d.URN, "::"+name) })
		assertWarnings(t, own, shape.warnings...)
		lb := c.loadBalancer(name)
		assert.Equal(t, shape.ports, lb.ports(), name)
		assert.Equal(t, "https://"+lb.PublicNet.IPv4.IP+shape.endpoint, s.output(name), name)
	}
	assert.ElementsMatch(t, []string{"public " + idText(c.workers[0]), "private " + idText(c.workers[1]), "private " + idText(c.controlPlanes[0])},
		c.loadBalancer("mixed").targetRoutes())
	again := s.preview()
	assert.Empty(t, again.Changes(), again.Output)
	assert.NotContains(t, warningsOf(again), "adopting")
}

func TestAnAdoptionWithUnknownInputsSaysWhatItCannotNameAndIsJudgedByUp(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	all := resources{"upstream": upstream}
	for name, in := range map[string]inputs{
		"unseen":   {"adopt": late("unseen")},
		"role":     {"role": late("ingress")},
		"defaults": {"defaultServices": late(false)},
		"services": {"services": late(listeningOn(6443))},
	} {
		c.addServing(name, nil, workerSelector, forwarding(80, 80), forwarding(443, 443))
		all[name] = c.component(merged(inputs{"adopt": name}, in))
	}
	s := c.stack()
	s.declareAll(all)

	preview := s.preview()
	assert.Equal(t, 3, timesSaid(preview, "warning", "adopting may add more ports and targets"), preview.Output)
	assert.Equal(t, 1, timesSaid(preview, "warning", "adopt: is not known yet"), preview.Output)

	s.declareAll(resources{"upstream": upstream, "unseen": all["unseen"]})
	assert.Equal(t, []string{"POST /primary_ips"}, c.writesDuring(func() { s.failed(s.tryUp(), publishesAPI) }))
}
