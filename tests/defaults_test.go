package tests_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

func TestOnlyK0sGetsNoWildcardInItsCertSans(t *testing.T) {
	t.Parallel()
	const wildcard = "*.apps.example.com"
	c := newCluster(t, withNodes(1, 1))
	zone := c.AddZone("example.com")
	s := c.stack()
	names := inputs{"additionalHostnames": []string{wildcard, "api.example.com"}}
	s.program(sandbox.Program{
		Resources: resources{
			"k0s":  c.component(merged(names, inputs{"name": "k0s", "distribution": "k0s", "dnsZone": "example.com"})),
			"k3s":  c.component(merged(names, inputs{"name": "k3s", "distribution": "k3s"})),
			"pool": c.pool(merged(names, inputs{"role": nil, "distribution": "k0s", "locations": []string{"fsn1"}, "dnsZone": nil, "dnsTtl": nil})),
		},
		Outputs: inputs{"k0s": "${k0s.certSans}", "k3s": "${k3s.certSans}", "pool": "${pool.certSans}"},
	})

	s.up()

	for _, name := range []string{"k0s", "pool"} {
		assert.NotContains(t, s.output(name), wildcard)
		assert.Contains(t, s.output(name), "api.example.com")
	}
	assert.Contains(t, s.output("k3s"), wildcard)
	assert.Contains(t, c.records(zone), "*.apps A")
}

func TestAnnotationsNameTheUsersPrimaryIPs(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	ipv4, ipv6 := idText(c.AddPrimaryIP("ipv4", "fsn1")), idText(c.AddPrimaryIP("ipv6", "fsn1"))
	s := c.stack()

	up := s.up(s.transformed(handedOver(inputs{"primaryIpv4Id": ipv4, "primaryIpv6Id": ipv6}), hidePrimaryIPs))

	assert.Subset(t, up.StepsOf(sandbox.ComponentType)[0].Outputs["serviceAnnotations"], inputs{
		annotationPrefix + "public-net-ipv4": ipv4, annotationPrefix + "public-net-ipv6": ipv6,
	})
}

func TestEveryRunThatMakesTheAPIPublicSaysSo(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	s := c.stack()
	in := inputs{"name": "edge", "distribution": "k3s"}
	for _, step := range []struct {
		change inputs
		opens  bool
	}{
		{inputs{"role": "ingress"}, false},
		{inputs{"role": "combined"}, true},
		{inputs{"algorithm": "least_connections"}, false},
		{inputs{"publicInterface": false}, false},
		{inputs{"publicInterface": true}, true},
		{inputs{"services": []inputs{{"listenPort": 8443, "destinationPort": 6443}}}, true},
	} {
		in = merged(in, step.change)
		s.declare(in)

		preview, up := s.preview(), s.up()

		for _, run := range []sandbox.Result{preview, up} {
			assert.Equal(t, step.opens, strings.Contains(run.Output, "the Kubernetes API will be public"), step.change)
		}
	}
}

func TestAnInputThatTheProviderIsTooOldForIsRefused(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	through := func(version string, in inputs) {
		s.declareThrough(withOptions(c.explicitProvider(), inputs{"version": version}), in)
	}
	web := inputs{"services": []inputs{{"listenPort": 80, "protocol": "http"}}}
	primaryIP := inputs{"primaryIpv6Id": idText(c.AddPrimaryIP("ipv6", "fsn1"))}

	through("1.25.0", merged(web, hasWWW, primaryIP))
	s.refused(
		`primaryIpv6Id: a Primary IP needs version 1.43.0 of the hcloud provider, and provider "hetzner" has 1.25.0`,
		`services: an "http" or "https" service needs version 1.38.0`,
	)
	through("1.43.0", primaryIP)
	assert.NotContains(t, s.tryPreview().Output, "needs version") // The plugin that these tests build has no Primary IPs.

	through("1.25.0", nil)
	s.up()
	through("1.37.0", merged(web, hasWWW))
	s.refused("needs version 1.38.0")
	through("1.38.0", merged(web, hasWWW))
	s.up()
	assert.Equal(t, []int{80, 6443}, c.loadBalancer(apiName).ports())
}
