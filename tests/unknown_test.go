package tests_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

// upstream is the resource that [late] values come from. A program declares it under that name.
var upstream = sandbox.Resource{
	Type:       "hcloud:index/primaryIp:PrimaryIp",
	Properties: inputs{"name": "upstream", "type": "ipv4", "location": "fsn1", "autoDelete": false},
}

// late makes any value an output of [upstream], whose assignee is unknown until it exists and 0 from then on.
func late(value any) inputs {
	return inputs{"fn::select": []any{"${upstream.assigneeId}", []any{value}}}
}

func TestPreviewListsTheChildrenWhicheverValueIsUnknown(t *testing.T) {
	t.Parallel()
	c := newFurnishedCluster(t)
	paths := pathsIn(c.everything(0))
	all := resources{"upstream": upstream, "known": c.component(c.everything(0))}
	for i, path := range paths {
		all[path] = c.component(marked(c.everything(i+1), func(at string, _ any) bool { return at == path }, late))
	}
	s := c.stack()
	s.declareAll(all)

	var preview sandbox.Result
	assert.Empty(t, c.writesDuring(func() { preview = s.preview() }))

	assert.Empty(t, preview.Messages("warning"))
	children := childrenByComponent(preview)
	require.Equal(t, 3, children["known"][targetType])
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
			c := newFurnishedCluster(t)
			s := c.stack()
			s.declareAll(resources{
				"upstream": upstream,
				"known":    c.component(c.everything(1)),
				"api":      c.component(marked(c.everything(2), chosen, late)),
			})

			children := childrenByComponent(s.preview())
			s.up()

			for kind, count := range children["known"] {
				assert.GreaterOrEqual(t, children["api"][kind], count, kind)
			}
			assert.Equal(t, c.loadBalancer("bilby1").shape(), c.loadBalancer("bilby2").shape())
			s.assertOutputs(map[string]any{"privateIp": "10.1.1.102", "endpoint": "https://api2.wombat.example:6443"})
			s.assertChildrenDependOn("api", "upstream")
			s.settled("--refresh")
		})
	}
}

func TestInputsThatTurnUnknownLeaveAnExistingLoadBalancerAlone(t *testing.T) {
	t.Parallel()
	for name, in := range map[string]func(furnishedCluster) inputs{
		"every input": func(c furnishedCluster) inputs { return c.everything(1) },
		"protected": func(furnishedCluster) inputs {
			return handedOver(inputs{"location": "fsn1", "labels": inputs{"team": "web"}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newFurnishedCluster(t)
			s := c.stack()
			s.declare(in(c))
			s.up()
			before := c.LoadBalancers()

			s.declareAll(resources{"upstream": upstream, "api": c.component(marked(in(c), depths["whole inputs"], late))})
			preview := s.preview()

			assert.Zero(t, timesSaid(preview, "warning", "is no longer served"), preview.Output)
			assert.Equal(t, []string{"POST /primary_ips"}, c.writesDuring(func() { s.up() }))
			assert.Equal(t, before, c.LoadBalancers())
		})
	}
}

func TestServersOfTheSameRunBecomeTargets(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 0))
	all := resources{"api": c.component(inputs{"serverIds": []string{"${cp1.id}", "${cp2.id}"}})}
	for i := 1; i <= 2; i++ {
		all[fmt.Sprint("cp", i)] = sandbox.Resource{Type: "hcloud:index/server:Server", Properties: inputs{
			"serverType": "cx23", "image": "debian-13", "location": "nbg1",
			"networks": []inputs{{"networkId": c.network, "ip": fmt.Sprint("10.0.1.", i), "aliasIps": []string{}}},
		}}
	}
	s := c.stack()
	s.declareAll(all)

	assert.Len(t, s.preview().StepsOf(targetType), 2)
	s.up()

	lb := c.loadBalancer(apiName)
	assert.Len(t, lb.servers(), 2)
	assert.Equal(t, "nbg1", lb.Location.Name, "the location waits for the servers")
	s.settled()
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

func (s *stack) assertChildrenDependOn(component, dependency string) {
	s.t.Helper()
	state, err := s.State()
	require.NoError(s.t, err)
	var wanted resource.URN
	children := 0
	// The state lists a resource after what it depends on.
	for _, r := range state.Resources {
		if r.URN.Name() == dependency {
			wanted = r.URN
		}
		if r.Custom && r.Parent != "" && r.Parent.Name() == component {
			assert.Contains(s.t, r.Dependencies, wanted, r.URN.Name())
			children++
		}
	}
	assert.Positive(s.t, children)
}
