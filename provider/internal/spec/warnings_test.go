package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestServicesThatWouldFailEveryRequestGetAWarning(t *testing.T) {
	const https, proxy = `"protocol": "https", "certificateIds": ["1"], `, `"proxyProtocol": true, `
	for _, tc := range []struct{ inputs, want string }{
		{https + `"listenPort": 443`, `destinationPort: the "https" service sends plain HTTP to port 443`},
		{https + `"listenPort": 8443`, `destinationPort: the "https" service sends plain HTTP to port 8443`},
		{
			`"protocol": "http", "listenPort": 80, "destinationPort": 443`,
			`destinationPort: the "http" service sends plain HTTP to port 443`,
		},
		{https + `"listenPort": 6443`, `protocol: "https" sends plain HTTP to port 6443`},
		{proxy + `"listenPort": 6443`, "proxyProtocol: true sends a PROXY header to port 6443"},
		{proxy + `"listenPort": 443, "destinationPort": 6443`, "proxyProtocol: true sends a PROXY header to port 6443"},
		{proxy + `"listenPort": 9345`, "proxyProtocol: true sends a PROXY header to port 9345"},
		{proxy + `"listenPort": 6443, "destinationPort": 7443`, ""},
		{proxy + `"listenPort": 443`, ""},
		{https + `"listenPort": 443, "destinationPort": 80`, ""},
		{https + `"listenPort": 8443, "destinationPort": 8443`, ""},
		{`"protocol": "http", "listenPort": 8080`, ""},
	} {
		inputs, want := tc.inputs, tc.want
		s, report := parse(t, `"distribution": "rke2", "defaultServices": false, "services": [{`+inputs+`}]`)
		s.WarnOfService(s.Listeners[0], report)
		assert.Empty(t, report.Problems, inputs)
		if want == "" {
			assert.Empty(t, report.Warnings, inputs)
		} else if assert.Len(t, report.Warnings, 1, inputs) {
			assert.Contains(t, report.Warnings[0], "services[0]."+want)
		}
	}
}
