package inputs_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about runs that could complain without cause, or say more than they should.

func TestACertificateForAZoneInAnotherProjectGetsAWarning(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Secured)

	assert.Contains(t, WarningsOf(s.Preview()), "example.com")

	// The simulator has one project, so the zone appears only when Hetzner looks for it.
	c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/certificates", Before: func() { c.AddZone("example.com") }})
	s.Up()
	assert.Equal(t, []int{443, 6443}, c.LoadBalancer(APIName).Ports())
}

func TestAZoneThatTheSameRunMakesIsNotReportedMissing(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	https := []Inputs{{"listenPort": 443, "destinationPort": 80, "protocol": "https", "managedCertificateDomains": []string{"example.com"}}}
	s.DeclareAll(Resources{
		"zone": {Type: "hcloud:index/zone:Zone", Properties: Inputs{"name": "example.com", "mode": "primary"}},
		"api":  c.Component(Inputs{"hostname": "api.example.com", "dnsZone": "${zone.name}", "services": https}),
	})

	assert.Empty(t, WarningsOf(s.Preview()))
	assert.Empty(t, WarningsOf(s.Up()))
}

func TestAHugeValueIsCutShortInARefusal(t *testing.T) {
	t.Parallel()
	huge, long := strings.Repeat("x", 5<<20), strings.Repeat("x", 20_000)
	in := Inputs{"hostname": huge, "privateIp": long, "labelSelectors": []string{long}, "labels": Inputs{"team": long}}
	s := NewCluster(t).NewStack()
	s.Declare(in)

	preview := s.TryPreview()

	// These assertions avoid printing the output, which may be megabytes long.
	require.True(t, preview.Err != nil, "the preview passed")
	refusal := strings.Join(preview.Messages("error"), "\n")
	require.Less(t, len(refusal), len(long))
	for input := range in {
		assert.Contains(t, refusal, input)
	}
}
