package adoption_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

const publishesAPI = "would publish the Kubernetes API"

// addServing adds a load balancer in the cluster's network, with one private selector.
func addServing(c *Cluster, name string, labels map[string]string, selector string, services ...hcloud.LoadBalancerAddServiceOpts) {
	c.T.Helper()
	c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: name, Network: c.Network, Labels: labels}, Services: services, Selectors: []string{selector},
	})
}

func TestAStackThatHasAdoptedIsNotRefusedForItsRole(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	addServing(c, "web", map[string]string{"role": "ingress"}, WorkerSelector, Forwarding(80, 80))
	s := c.NewStack()
	s.Declare(Inputs{"adopt": "web", "defaultServices": false})
	s.Up()

	s.Declare(Inputs{"adopt": "web"})

	assert.Equal(t, []string{"add_service"}, s.Change())
	assert.Equal(t, []int{80, 6443}, c.LoadBalancer("web").Ports())
}

func TestAnAdoptionNamesWhatItOpensAddsAndReroutesWhateverTheShape(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 2))
	terminating := Forwarding(443, 80)
	terminating.Protocol = hcloud.LoadBalancerServiceProtocolHTTPS
	terminating.HTTP = &hcloud.LoadBalancerAddServiceOptsHTTP{Certificates: []*hcloud.Certificate{{ID: c.AddCertificate("uploaded")}}}
	addServing(c, "kops", nil, DefaultSelector, Forwarding(443, 443), Forwarding(3988, 3988))
	addServing(c, "api", nil, DefaultSelector, Forwarding(22, 22), Forwarding(8443, 6443))
	addServing(c, "secure", nil, WorkerSelector, terminating)
	addServing(c, "redirected", nil, WorkerSelector, terminating)
	mixed := c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "mixed", Network: c.Network},
		Services:     []hcloud.LoadBalancerAddServiceOpts{Forwarding(8080, 30080)},
		Servers:      c.Workers[:1], PublicTargets: true,
	})
	_, _, err := c.Client().LoadBalancer.AddServerTarget(t.Context(), &hcloud.LoadBalancer{ID: mixed.ID},
		hcloud.LoadBalancerAddServerTargetOpts{Server: &hcloud.Server{ID: c.Workers[1]}, UsePrivateIP: new(true)})
	require.NoError(t, err)
	shapes := map[string]struct {
		in       Inputs
		warnings []string
		ports    []int
		endpoint string
	}{
		"kops":   {Inputs{"defaultServices": false}, []string{"not declared"}, []int{443, 3988}, ""},
		"api":    {Inputs{"defaultServices": false}, []string{"not declared"}, []int{22, 8443}, ":8443"},
		"secure": {Inputs{"role": "ingress"}, []string{"opens port 80, a default of the role"}, []int{80, 443}, ""},
		"redirected": {
			Inputs{"role": "ingress", "defaultServices": false, "services": []Inputs{{"listenPort": 443, "http": Inputs{"redirectHttp": true}}}},
			[]string{"opens port 80, to redirect it to port 443"},
			[]int{443},
			"",
		},
		"mixed": {
			Inputs{
				"role": "combined", "services": []Inputs{{"listenPort": 8080, "destinationPort": 80}},
				"serverIds": IDTexts(c.Workers[0], c.Workers[1], c.ControlPlanes[0]),
			},
			[]string{
				"opens port 80,", "opens port 443,", "opens port 6443,", "traffic of port 8080 to port 80 of the targets, and no longer to 30080",
				"serverIds[2]: adopting adds server " + IDText(c.ControlPlanes[0]),
			},
			[]int{80, 443, 6443, 8080},
			":6443",
		},
	}
	program := sandbox.Program{Resources: Resources{}, Outputs: Inputs{}}
	for name, shape := range shapes {
		program.Resources[name], program.Outputs[name] = c.Component(Merged(Inputs{"adopt": name}, shape.in)), "${"+name+".endpoint}"
	}
	s := c.NewStack()
	s.DeclareProgram(program)

	preview := s.Preview()
	AssertNothingTakenOff(t, c.EffectsOf(func() { s.Up() }))

	for name, shape := range shapes {
		own := preview
		own.Diagnostics = slices.DeleteFunc(slices.Clone(own.Diagnostics), func(d sandbox.Diagnostic) bool { return !strings.Contains(d.URN, "::"+name) })
		AssertWarnings(t, own, shape.warnings...)
		lb := c.LoadBalancer(name)
		assert.Equal(t, shape.ports, lb.Ports(), name)
		assert.Equal(t, "https://"+lb.PublicNet.IPv4.IP+shape.endpoint, s.Output(name), name)
	}
	assert.ElementsMatch(t, []string{IDText(c.Workers[0]), "private " + IDText(c.Workers[1]), "private " + IDText(c.ControlPlanes[0])},
		c.LoadBalancer("mixed").Routes())
	again := s.Preview()
	assert.Empty(t, again.Changes(), again.Output)
	assert.NotContains(t, WarningsOf(again), "adopting")
}

func TestAnAdoptionWithUnknownInputsSaysWhatItCannotNameAndIsJudgedByUp(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	all := Resources{"upstream": Upstream}
	for name, in := range map[string]Inputs{
		"unseen":   {"adopt": Late("unseen")},
		"role":     {"role": Late("ingress")},
		"defaults": {"defaultServices": Late(false)},
		"services": {"services": Late(ListeningOn(6443))},
	} {
		addServing(c, name, nil, WorkerSelector, Forwarding(80, 80), Forwarding(443, 443))
		all[name] = c.Component(Merged(Inputs{"adopt": name}, in))
	}
	s := c.NewStack()
	s.DeclareAll(all)

	preview := s.Preview()
	assert.Equal(t, 3, TimesSaid(preview, "warning", "adopting may add more ports and targets"), preview.Output)
	assert.Equal(t, 1, TimesSaid(preview, "warning", "adopt: is not known yet"), preview.Output)

	s.DeclareAll(Resources{"upstream": Upstream, "unseen": all["unseen"]})
	assert.Equal(t, []string{"POST /primary_ips"}, c.WritesDuring(func() { s.AssertFailed(s.TryUp(), publishesAPI) }))
}

func TestAnAdoptedTargetThatWasRemovedByHandComesBackOnItsRoute(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	lb := c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: APIName, Network: c.Network}, Selectors: []string{DefaultSelector}, PublicTargets: true,
		Services: []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443)},
	})
	s := c.NewStack()
	s.Declare(Inputs{"adopt": APIName})
	s.Up()
	_, _, err := c.Client().LoadBalancer.RemoveLabelSelectorTarget(t.Context(), &hcloud.LoadBalancer{ID: lb.ID}, DefaultSelector)
	require.NoError(t, err)

	s.Up("--refresh")

	assert.Equal(t, lb.Routes(), c.LoadBalancer(APIName).Routes())
}
