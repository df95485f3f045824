package tests_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADoubtfulServiceIsWarnedOfOnlyWhenItIsMadeOrChanged(t *testing.T) {
	t.Parallel()
	const (
		plainHTTP   = `services[0].destinationPort: the "https" service sends plain HTTP to port 443`
		proxyHeader = "services[1].proxyProtocol: true sends a PROXY header to port 6443"
	)
	c := newCluster(t)
	s := c.stack()
	https := inputs{"listenPort": 443, "protocol": "https", "certificateIds": idTexts(c.AddCertificate("uploaded"))}
	api := inputs{"listenPort": 6443, "proxyProtocol": true}
	declare := func(more inputs) { s.declare(merged(inputs{"services": []inputs{https, api}}, more)) }

	declare(nil)
	assertWarnings(t, s.preview(), plainHTTP, proxyHeader)
	assertWarnings(t, s.up(), plainHTTP, proxyHeader)
	assert.Equal(t, 443, c.loadBalancer(apiName).serviceOn(443).DestinationPort, "the default stays")

	unchanged := s.preview("--refresh")
	assert.Empty(t, unchanged.Changes(), unchanged.Output)
	assertWarnings(t, unchanged)

	api["healthCheck"] = inputs{"retries": 5}
	declare(relabelled)
	assertWarnings(t, s.preview(), proxyHeader)

	https["destinationPort"] = 80
	delete(api, "proxyProtocol")
	declare(nil)
	assertWarnings(t, s.up())
	s.settled()
}
