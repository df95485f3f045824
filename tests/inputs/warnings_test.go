package inputs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestADoubtfulServiceIsWarnedOfOnlyWhenItIsMadeOrChanged(t *testing.T) {
	t.Parallel()
	const (
		plainHTTP   = `services[0].destinationPort: the "https" service sends plain HTTP to port 443`
		proxyHeader = "services[1].proxyProtocol: true sends a PROXY header to port 6443"
	)
	c := NewCluster(t)
	s := c.NewStack()
	https := Inputs{"listenPort": 443, "protocol": "https", "certificateIds": IDTexts(c.AddCertificate("uploaded"))}
	api := Inputs{"listenPort": 6443, "proxyProtocol": true}
	declare := func(more Inputs) { s.Declare(Merged(Inputs{"services": []Inputs{https, api}}, more)) }

	declare(nil)
	AssertWarnings(t, s.Preview(), plainHTTP, proxyHeader)
	AssertWarnings(t, s.Up(), plainHTTP, proxyHeader)
	assert.Equal(t, 443, c.LoadBalancer(APIName).ServiceOn(443).DestinationPort, "the default stays")

	unchanged := s.Preview("--refresh")
	assert.Empty(t, unchanged.Changes(), unchanged.Output)
	AssertWarnings(t, unchanged)

	api["healthCheck"] = Inputs{"retries": 5}
	declare(Relabelled)
	AssertWarnings(t, s.Preview(), proxyHeader)

	https["destinationPort"] = 80
	delete(api, "proxyProtocol")
	declare(nil)
	AssertWarnings(t, s.Up())
	s.AssertSettled()
}
