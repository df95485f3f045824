package inputs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestPreviewListsTheChildrenWhicheverValueIsUnknown(t *testing.T) {
	t.Parallel()
	c := NewFurnishedCluster(t)
	paths := pathsIn(c.Everything(0))
	all := Resources{"upstream": Upstream, "known": c.Component(c.Everything(0))}
	for i, path := range paths {
		all[path] = c.Component(marked(c.Everything(i+1), func(at string, _ any) bool { return at == path }, Late))
	}
	s := c.NewStack()
	s.DeclareAll(all)

	var preview sandbox.Result
	assert.Empty(t, c.WritesDuring(func() { preview = s.Preview() }))

	assert.Empty(t, preview.Messages("warning"))
	children := childrenByComponent(preview)
	require.Equal(t, 3, children["known"][TargetType])
	for _, path := range paths {
		for kind, count := range children["known"] {
			assert.GreaterOrEqual(t, children[path][kind], count, "%s while %s is unknown", kind, path)
		}
	}
}

func TestOutputsAsInputsGiveTheSameLoadBalancerAndKeepTheirDependency(t *testing.T) {
	t.Parallel()
	for name, chosen := range depths {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewFurnishedCluster(t)
			s := c.NewStack()
			s.DeclareAll(Resources{
				"upstream": Upstream,
				"known":    c.Component(c.Everything(1)),
				"api":      c.Component(marked(c.Everything(2), chosen, Late)),
			})

			children := childrenByComponent(s.Preview())
			s.Up()

			for kind, count := range children["known"] {
				assert.GreaterOrEqual(t, children["api"][kind], count, kind)
			}
			assert.Equal(t, c.LoadBalancer("bilby1").Shape(), c.LoadBalancer("bilby2").Shape())
			s.AssertOutputs(map[string]any{"privateIp": "10.1.1.102", "endpoint": "https://api2.wombat.example:6443"})
			assertChildrenDependOn(s, "api", "upstream")
			s.AssertSettled("--refresh")
		})
	}
}

func TestInputsThatTurnUnknownLeaveAnExistingLoadBalancerAlone(t *testing.T) {
	t.Parallel()
	for name, in := range map[string]func(FurnishedCluster) Inputs{
		"every input": func(c FurnishedCluster) Inputs { return c.Everything(1) },
		"protected": func(FurnishedCluster) Inputs {
			return HandedOver(Inputs{"location": "fsn1", "labels": Inputs{"team": "web"}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewFurnishedCluster(t)
			s := c.NewStack()
			s.Declare(in(c))
			s.Up()
			before := c.LoadBalancers()

			s.DeclareAll(Resources{"upstream": Upstream, "api": c.Component(marked(in(c), depths["whole inputs"], Late))})
			preview := s.Preview()

			assert.Zero(t, TimesSaid(preview, "warning", "is no longer served"), preview.Output)
			assert.Equal(t, []string{"POST /primary_ips"}, c.WritesDuring(func() { s.Up() }))
			assert.Equal(t, before, c.LoadBalancers())
		})
	}
}

func TestServersOfTheSameRunBecomeTargets(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 0))
	all := Resources{"api": c.Component(Inputs{"serverIds": []string{"${cp1.id}", "${cp2.id}"}})}
	for i := 1; i <= 2; i++ {
		all[fmt.Sprint("cp", i)] = sandbox.Resource{Type: "hcloud:index/server:Server", Properties: Inputs{
			"serverType": "cx23", "image": "debian-13", "location": "nbg1",
			"networks": []Inputs{{"networkId": c.Network, "ip": fmt.Sprint("10.0.1.", i), "aliasIps": []string{}}},
		}}
	}
	s := c.NewStack()
	s.DeclareAll(all)

	assert.Len(t, s.Preview().StepsOf(TargetType), 2)
	s.Up()

	lb := c.LoadBalancer(APIName)
	assert.Len(t, lb.Servers(), 2)
	assert.Equal(t, "nbg1", lb.Location.Name, "the location waits for the servers")
	s.AssertSettled()
}

// childrenByComponent counts steps by component and type. The components' names must have no hyphen.
func childrenByComponent(result sandbox.Result) map[string]map[string]int {
	counts := map[string]map[string]int{}
	for _, step := range result.Steps {
		component, _, _ := strings.Cut(step.Name, "-")
		if counts[component] == nil {
			counts[component] = map[string]int{}
		}
		counts[component][step.Type]++
	}
	return counts
}

func assertChildrenDependOn(s *Stack, component, dependency string) {
	s.T.Helper()
	state, err := s.State()
	require.NoError(s.T, err)
	var wanted resource.URN
	children := 0
	// The state lists a resource after what it depends on.
	for _, r := range state.Resources {
		if r.URN.Name() == dependency {
			wanted = r.URN
		}
		if r.Custom && r.Parent != "" && r.Parent.Name() == component {
			assert.Contains(s.T, r.Dependencies, wanted, r.URN.Name())
			children++
		}
	}
	assert.Positive(s.T, children)
}

func TestWhatAPreviewCannotSeeYetIsNotRefused(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 2))
	c.AddForeignIngress()
	redirecting := Inputs{
		"listenPort": 443, "protocol": "https", "certificateIds": IDTexts(c.AddCertificate("site")), "http": Inputs{"redirectHttp": true},
	}
	unknownToken := c.ExplicitProvider()
	unknownToken.Properties["token"] = Late(c.Token)
	s := c.NewStack()
	s.DeclareAll(Resources{
		"upstream": Upstream,
		"hetzner":  unknownToken,
		"redirect": c.Component(Inputs{"name": "redirect", "role": "ingress", "defaultServices": Late(false), "services": []any{redirecting}}),
		"nameless": c.Component(Inputs{"role": "ingress", "adopt": Late(IngressName), "privateIp": "10.0.1.200"}),
		"tokenless": WithOptions(c.Component(Inputs{"role": "ingress", "adopt": IngressName, "subnetId": nil, "privateIp": "10.0.1.200"}),
			Inputs{"providers": []string{"${hetzner}"}}),
	})
	assert.Len(t, s.Preview().StepsOf(AttachmentType), 3)
}
