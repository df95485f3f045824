package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichServicesAreDoubted(t *testing.T) {
	const https = `"protocol": "https", "certificateIds": ["1"], `
	for members, want := range map[string]string{
		https + `"listenPort": 443`:                                          `destinationPort: the "https" service sends plain HTTP to port 443`,
		https + `"listenPort": 8443`:                                         `destinationPort: the "https" service sends plain HTTP to port 8443`,
		`"protocol": "http", "listenPort": 80, "destinationPort": 443`:       `destinationPort: the "http" service sends plain HTTP to port 443`,
		https + `"listenPort": 6443`:                                         `protocol: "https" sends plain HTTP to port 6443`,
		`"proxyProtocol": true, "listenPort": 6443`:                          "proxyProtocol: true sends a PROXY header to port 6443",
		`"proxyProtocol": true, "listenPort": 443, "destinationPort": 6443`:  "proxyProtocol: true sends a PROXY header to port 6443",
		`"proxyProtocol": true, "listenPort": 9345`:                          "proxyProtocol: true sends a PROXY header to port 9345",
		`"proxyProtocol": true, "listenPort": 6443, "destinationPort": 7443`: "",
		`"proxyProtocol": true, "listenPort": 443`:                           "",
		https + `"listenPort": 443, "destinationPort": 80`:                   "",
		https + `"listenPort": 8443, "destinationPort": 8443`:                "",
		`"protocol": "http", "listenPort": 8080`:                             "",
	} {
		s, report := parse(t, `"distribution": "rke2", "defaultServices": false, "services": [{`+members+`}]`)
		s.WarnOfService(s.Listeners[0], report)
		assert.Empty(t, report.Problems, members)
		if want == "" {
			assert.Empty(t, report.Warnings, members)
		} else if assert.Len(t, report.Warnings, 1, members) {
			assert.Contains(t, report.Warnings[0], "services[0]."+want)
		}
	}
}
