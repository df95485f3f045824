package spec_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// parse parses the inputs of cluster "prod". inputs is the inside of a JSON object.
func parse(t *testing.T, inputs string) (*spec.Spec, *input.Report) {
	t.Helper()
	values := map[string]any{"clusterName": "prod"}
	require.NoError(t, json.Unmarshal([]byte("{"+inputs+"}"), &values))
	return spec.Parse(resource.FromResourcePropertyMap(resource.NewPropertyMapFromMap(values)), nil)
}

func valid(t *testing.T, inputs string) *spec.Spec {
	t.Helper()
	s, report := parse(t, inputs)
	require.NoError(t, report.Err())
	return s
}

func TestEachMistakeIsRefusedOnceByItsPath(t *testing.T) {
	const subnet = `"subnetId": "7-10.0.1.0/24", `
	service := func(inputs string) string { return `"services": [{"listenPort": 8443, ` + inputs + `}]` }
	for _, tc := range []struct{ inputs, want string }{
		{`"clusterName": " "`, "clusterName: is required"},
		{`"clusterName": "prod,role=worker"`, `clusterName: "prod,role=worker" is not a valid Hetzner label value`},
		{`"role": "ingres"`, `role: "ingres" is not valid. Use one of: control-plane, ingress, combined.`},
		{`"name": "` + strings.Repeat("n", 129) + `"`, "at most 128 characters"},
		{`"subnetId": "10.0.1.0/24"`, `subnetId: "10.0.1.0/24" is not a subnet ID`},
		{`"privateIp": "10.0.1.5"`, "privateIp: 10.0.1.5 needs a network"},
		{subnet + `"privateIp": "10.0.1.255"`, "privateIp: 10.0.1.255 is not a host address of subnet 10.0.1.0/24"},
		{subnet + `"excludeIps": ["10.0.1.5/24"]`, `excludeIps[0]: "10.0.1.5/24" has host bits set`},
		{`"publicInterface": false`, "publicInterface: false leaves the load balancer with no address"},
		{`"labels": {"hetzner.cloud/x": "y"}`, `labels["hetzner.cloud/x"]: the key "hetzner.cloud/x" is reserved`},
		{`"labelSelectors": ["a=b c"]`, `labelSelectors[0]: "a=b c" is not a label selector`},
		{`"serverIds": ["cp-1"]`, `serverIds[0]: "cp-1" is not a Hetzner ID`},
		{`"serverIds": ["9007199254740992"]`, "is not a Hetzner ID"},
		{`"hostname": "https://api.example.com"`, "is not a full DNS name"},
		{`"dnsZone": "example.com"`, "Set hostname too"},
		{`"includeControlPlanes": true`, "includeControlPlanes: true is for ingress only"},
		{`"defaultServices": false`, "with no service"},
		{`"waitForHealthy": {"timeout": "300"}`, `waitForHealthy.timeout: "300" is not a positive duration`},
		{`"privateTargets": true`, "privateTargets: true needs a network"},
		{`"services": [{}]`, "services[0].listenPort: is required"},
		{
			`"network": "prod", "publicInterface": false, "privateTargets": false`,
			"privateTargets: false needs the public interface",
		},
		{service(`"protocol": "https"`), `services[0].protocol: "https" needs a certificate`},
		{service(`"certificateIds": ["1"]`), "services[0].certificateIds: has no meaning"},
		{service(`"http": {"stickySessions": true}`), "services[0].http: has no meaning"},
		{
			service(`"healthCheck": {"timeout": 20, "interval": 15}`),
			"services[0].healthCheck.timeout: 20 is above the interval of 15",
		},
		{
			service(`"healthCheck": {"interval": 0, "timeout": 5}`),
			"services[0].healthCheck.interval: 0 is out of range",
		},
		{service(`"healthCheck": {"protocol": "tcp", "path": "/x"}`), "services[0].healthCheck.path: has no meaning"},
		{service(`"healthCheck": {"statusCodes": ["20"]}`), "is not a status code"},
	} {
		_, report := parse(t, tc.inputs)
		if assert.Len(t, report.Problems, 1, tc.inputs) {
			assert.Contains(t, report.Problems[0], tc.want)
		}
	}
}

func TestAnOverlongListIsRefusedUnread(t *testing.T) {
	_, report := parse(t, `"serverIds": [`+strings.Repeat(`"bad",`, 500)+`"bad"]`)
	assert.Equal(t, []string{"serverIds: has 501 entries, and the limit is 500. Remove some."}, report.Problems)
}

func TestValuesAsTypedEqualTheCleanOnes(t *testing.T) {
	typed := valid(t, `"role": " Control Plane", "algorithm": "Least-Connections", "location": "FSN1 ", "type": "LB21",
		"subnetId": " 7 - 10.0.1.9/24", "hostname": "API.Example.com.", "labelSelectors": [" b == 2 , a IN (y, x),"],
		"waitForHealthy": {"timeout": "1M 30s"},
		"services": [{"listenPort": 6443, "healthCheck": {"statusCodes": ["401", "200"]}}]`)
	clean := valid(t, `"algorithm": "least_connections", "location": "fsn1", "type": "lb21",
		"subnetId": "7-10.0.1.0/24", "hostname": "api.example.com", "labelSelectors": ["a in (x,y),b=2"],
		"waitForHealthy": {"timeout": "90s"},
		"services": [{"listenPort": 6443, "healthCheck": {"statusCodes": ["200", "401"]}}]`)
	assert.Equal(t, input.Encode(clean.Args), input.Encode(typed.Args))
	want := []spec.Target{{Kind: spec.SelectorTarget, Value: "a in (x,y),b=2", Private: true}}
	assert.Equal(t, want, typed.KnownTargets())
}

func TestTheHealthCheckKeepsTheDefaultsThatAreNotOverridden(t *testing.T) {
	for _, tc := range []struct{ inputs, want string }{
		{`"listenPort": 6443`, "http 6443 5/5 /readyz [200 401] tls=true"},
		{
			`"listenPort": 6443, "destinationPort": 7443, "healthCheck": {"path": "/livez"}`,
			"http 7443 5/5 /livez [200 401] tls=true",
		},
		{`"listenPort": 7000, "healthCheck": {"interval": 5}`, "tcp 7000 5/5 / [2?? 3??] tls=false"},
		{`"listenPort": 7000, "healthCheck": {"path": "/up"}`, "http 7000 5/5 /up [2?? 3??] tls=false"},
		{`"listenPort": 7000, "healthCheck": {"protocol": "https"}`, "http 7000 5/5 / [2?? 3??] tls=true"},
		{`"listenPort": 7000, "protocol": "https", "certificateIds": ["1"]`, "http 7000 5/5 / [2?? 3??] tls=false"},
	} {
		listeners := valid(t, `"services": [{`+tc.inputs+`}]`).Listeners
		h := listeners[len(listeners)-1].HealthCheck.Value
		got := fmt.Sprintf("%s %d %d/%d %s %v tls=%v", h.Protocol.Value, h.Port.Value, h.Timeout.Value,
			h.Interval.Value, h.Path.Value, input.Flatten(h.StatusCodes).Value, h.TLS.Value)
		assert.Equal(t, tc.want, got, tc.inputs)
	}
}

func TestTheEndpointPointsAtAPortThatIsServed(t *testing.T) {
	const only = `"defaultServices": false, "services": `
	deployed := spec.Deployed{
		IPv4: input.Of("203.0.113.1"), IPv6: input.Of("2001:db8::1"), PrivateIP: input.Of("10.0.1.254"),
	}
	for inputs, want := range map[string]string{
		`"distribution": "rke2"`:                                "https://203.0.113.1:6443",
		`"hostname": "api.example.com"`:                         "https://api.example.com:6443",
		`"subnetId": "7-10.0.1.0/24", "publicInterface": false`: "https://10.0.1.254:6443",
		`"role": "ingress", "cloudControllerManaged": true`:     "https://203.0.113.1",

		only + `[{"listenPort": 443}]`:                                         "https://203.0.113.1",
		only + `[{"listenPort": 80}], "role": "ingress"`:                       "http://203.0.113.1",
		only + `[{"listenPort": 8080, "protocol": "http"}], "role": "ingress"`: "http://203.0.113.1:8080",
	} {
		assert.Equal(t, want, valid(t, inputs).Outputs(deployed).Endpoint.Value, inputs)
	}
}

func TestNodesJoinOnTheirDistributionsPort(t *testing.T) {
	deployed := spec.Deployed{IPv4: input.Of("203.0.113.1"), PrivateIP: input.Of("10.0.1.254")}
	for inputs, want := range map[string]string{
		`"distribution": "rke2"`:                                 "https://203.0.113.1:9345",
		`"distribution": "k0s", "subnetId": "7-10.0.1.0/24"`:     "https://10.0.1.254:9443",
		`"distribution": "talos", "hostname": "api.example.com"`: "https://api.example.com:6443",
		`"role": "ingress"`:                                      "",
	} {
		assert.Equal(t, want, valid(t, inputs).Outputs(deployed).JoinEndpoint.Value, inputs)
	}
}

func FuzzACleanSelectorStaysAsItIs(f *testing.F) {
	seeds := []string{"a=b", " !gone , x != y", "k notin ( b,a ),k.io/z", "a=(", "a in ()", ",", "a=b)c,d"}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cleaned, err := spec.CleanSelector(text)
		if err != nil {
			assert.Empty(t, cleaned)
			return
		}
		again, err := spec.CleanSelector(cleaned)
		require.NoError(t, err)
		assert.Equal(t, cleaned, again)
	})
}
