package spec_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func onPort80(t *testing.T, inputs string) spec.Service {
	t.Helper()
	return valid(t, `"role": "ingress", "services": [{"listenPort": 80`+inputs+`}]`).Listeners[0]
}

func TestWhichChangesAreTriedAndHow(t *testing.T) {
	const ownPort, overHTTP = `, "healthCheck": {"port": 10256, "path": "/healthz"}`, `, "protocol": "http"`
	for _, tc := range []struct {
		from, to string
		probes   []string
	}{
		{``, ``, nil},
		{``, `, "healthCheck": {"interval": 30, "timeout": 20, "retries": 1}`, nil},
		{overHTTP, overHTTP + `, "http": {"stickySessions": true}`, nil},
		{overHTTP, overHTTP + `, "healthCheck": {"statusCodes": ["3??", "2??"]}`, nil},
		{``, `, "destinationPort": 81`, []string{"tcp 81"}},
		{``, `, "proxyProtocol": true`, []string{"tcp 80"}},
		{``, overHTTP, []string{"http 80"}},
		{``, ownPort, []string{"http 10256"}},
		{overHTTP, overHTTP + `, "healthCheck": {"domain": "example.com"}`, []string{"http 80"}},
		{overHTTP, overHTTP + `, "healthCheck": {"tls": true}`, []string{"http 80"}},
		{overHTTP, overHTTP + `, "healthCheck": {"statusCodes": ["200"]}`, []string{"http 80"}},
		{ownPort, ownPort + `, "destinationPort": 81`, []string{"tcp 81"}},
		{``, ownPort + `, "destinationPort": 81`, []string{"http 10256", "tcp 81"}},
	} {
		to, taken := onPort80(t, tc.to), spec.Parts{spec.ServiceOn(65535)}
		var probes []string
		for _, trial := range to.Trials(onPort80(t, tc.from), taken) {
			check := trial.HealthCheck.Value
			probes = append(probes, fmt.Sprint(check.Protocol.Value, " ", check.Port.Value))
			assert.Equal(t, [2]int{65534, 4}, [2]int{trial.ListenPort.Value, trial.DestinationPort.Value})
			assert.Equal(t, to.ProxyProtocol.Value, trial.ProxyProtocol.Value)
		}
		assert.Equal(t, tc.probes, probes, "from %q to %q", tc.from, tc.to)
	}
}

func TestTheDefaultIntervalAndTimeoutFitEachOther(t *testing.T) {
	for inputs, want := range map[string][3]int{
		``:               {5, 5, 3},
		`"timeout": 10`:  {10, 10, 3},
		`"timeout": 2`:   {5, 2, 3},
		`"interval": 3`:  {3, 3, 3},
		`"interval": 15`: {15, 5, 3},
	} {
		check := onPort80(t, `, "healthCheck": {`+inputs+`}`).HealthCheck.Value
		assert.Equal(t, want, [3]int{check.Interval.Value, check.Timeout.Value, check.Retries.Value}, inputs)
	}
}

func TestAServiceThatLooksLikeATrialIsRefused(t *testing.T) {
	_, report := parse(t, `"services": [{"listenPort": 65535, "destinationPort": 4}]`)
	assert.ErrorContains(t, report.Err(),
		"services[0].destinationPort: 4 behind port 65535 marks the temporary service")
}
