package create_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestOnlyK0sGetsNoWildcardInItsCertSans(t *testing.T) {
	t.Parallel()
	const wildcard = "*.apps.example.com"
	c := NewCluster(t, WithNodes(1, 1))
	zone := c.AddZone("example.com")
	s := c.NewStack()
	names := Inputs{"additionalHostnames": []string{wildcard, "api.example.com"}}
	s.DeclareProgram(sandbox.Program{
		Resources: Resources{
			"k0s":  c.Component(Merged(names, Inputs{"name": "k0s", "distribution": "k0s", "dnsZone": "example.com"})),
			"k3s":  c.Component(Merged(names, Inputs{"name": "k3s", "distribution": "k3s"})),
			"pool": c.Pool(Merged(names, Inputs{"role": nil, "distribution": "k0s", "locations": []string{"fsn1"}, "dnsZone": nil, "dnsTtl": nil})),
		},
		Outputs: Inputs{"k0s": "${k0s.certSans}", "k3s": "${k3s.certSans}", "pool": "${pool.certSans}"},
	})

	s.Up()

	for _, name := range []string{"k0s", "pool"} {
		assert.NotContains(t, s.Output(name), wildcard)
		assert.Contains(t, s.Output(name), "api.example.com")
	}
	assert.Contains(t, s.Output("k3s"), wildcard)
	assert.Contains(t, c.Records(zone), "*.apps A")
}

func TestAnnotationsNameTheUsersPrimaryIPs(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	ipv4, ipv6 := IDText(c.AddPrimaryIP("ipv4", "fsn1")), IDText(c.AddPrimaryIP("ipv6", "fsn1"))
	s := c.NewStack()

	up := s.Up(s.Transformed(HandedOver(Inputs{"primaryIpv4Id": ipv4, "primaryIpv6Id": ipv6}), HidePrimaryIPs))

	assert.Subset(t, up.StepsOf(sandbox.ComponentType)[0].Outputs["serviceAnnotations"], Inputs{
		AnnotationPrefix + "public-net-ipv4": ipv4, AnnotationPrefix + "public-net-ipv6": ipv6,
	})
}

func TestARunThatMakesTheAPIPublicSaysSo(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	s := c.NewStack()
	const note = "the Kubernetes API will be public"
	s.Declare(Inputs{"name": "edge", "distribution": "k3s", "role": "ingress"})
	assert.NotContains(t, s.Up().Output, note)

	s.Declare(Inputs{"name": "edge", "distribution": "k3s", "role": "combined"})

	assert.Contains(t, s.Preview().Output, note)
	assert.Contains(t, s.Up().Output, note)
}

func TestAnInputThatTheProviderIsTooOldForIsRefused(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	s := c.NewStack()
	through := func(version string, in Inputs) {
		s.DeclareThrough(WithOptions(c.ExplicitProvider(), Inputs{"version": version}), in)
	}
	web := Inputs{"services": []Inputs{{"listenPort": 80, "protocol": "http"}}}
	primaryIP := Inputs{"primaryIpv6Id": IDText(c.AddPrimaryIP("ipv6", "fsn1"))}

	through("1.25.0", Merged(web, HasWWW, primaryIP))
	s.AssertRefused(
		`primaryIpv6Id: a Primary IP needs version 1.43.0 of the hcloud provider, and provider "hetzner" has 1.25.0`,
		`services: an "http" or "https" service needs version 1.38.0`,
	)
	through("1.43.0", primaryIP)
	assert.NotContains(t, s.TryPreview().Output, "needs version") // The plugin that these tests build has no Primary IPs.

	through("1.25.0", nil)
	s.Up()
	through("1.37.0", Merged(web, HasWWW))
	s.AssertRefused("needs version 1.38.0")
	through("1.38.0", Merged(web, HasWWW))
	s.Up()
	assert.Equal(t, []int{80, 6443}, c.LoadBalancer(APIName).Ports())
}
