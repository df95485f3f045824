package preflight_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
)

type inputs = plantest.Inputs

func TestMistakesInTheInputsAreListedTogether(t *testing.T) {
	many := func(count int) []string { return slices.Repeat([]string{"x"}, count) }
	labels := inputs{}
	for i := range 201 {
		labels[fmt.Sprint("key", i)] = "value"
	}
	for name, tc := range map[string]struct {
		in   inputs
		want []string
	}{
		"services": {
			inputs{"role": "ingress", "services": []inputs{
				{"listenPort": 70000},
				{"listenPort": 81, "healthCheck": inputs{"retries": 0}},
				{"listenPort": 82, "healthCheck": inputs{"interval": 5, "timeout": 15}},
				{"listenPort": 81},
				{"listenPort": 443, "protocol": "https", "http": inputs{"redirectHttp": true}},
				{"listenPort": 83, "http": inputs{"stickySessions": true}, "certificateIds": []string{"7"}},
				{"listenPort": 84, "healthCheck": inputs{"protocol": "tcp", "path": "/"}},
			}},
			[]string{
				"services[0].listenPort: 70000 is out of range. Use a number from 1 to 65535.",
				"services[1].healthCheck.retries: 0 is out of range. Use a number from 1 to 5.",
				"services[2].healthCheck.timeout: 15 is above the interval of 5 seconds",
				"services[3].listenPort: port 81 is also given in services[1].listenPort",
				"services[4].http.redirectHttp: the redirect of port 443 needs port 80",
				`services[4].protocol: "https" needs a certificate`,
				`services[5].http: has no meaning for a "tcp" service`,
				`services[5].certificateIds: has no meaning for a "tcp" service`,
				`services[6].healthCheck.path: has no meaning for a "tcp" check`,
			},
		},
		"misspellings": {
			inputs{
				"role": "ingres", "distribution": "k8s", "algorithm": "random",
				"services": []inputs{{"listenPort": 53, "protocol": "udp"}},
			},
			[]string{
				`role: "ingres" is not valid. Use one of: control-plane, ingress, combined.`,
				`distribution: "k8s" is not valid. Use one of: kubeadm, k3s, rke2, k0s, talos.`,
				`algorithm: "random" is not valid. Use one of: round_robin, least_connections.`,
				`services[0].protocol: "udp" is not valid. Use one of: tcp, http, https.`,
			},
		},
		"contradictions": {
			inputs{
				"subnetId": nil, "publicInterface": false, "privateIp": "10.0.1.9", "primaryIpv4Id": "7",
				"targetIps": []string{"203.0.113.7"}, "includeControlPlanes": true, "defaultServices": false,
				"dnsZone": "example.com",
			},
			[]string{
				"publicInterface: false leaves the load balancer with no address",
				"privateIp: 10.0.1.9 needs a network",
				"primaryIpv4Id: Primary IP 7 needs the public interface",
				"targetIps[0]: 203.0.113.7 is public, and publicInterface is false",
				"includeControlPlanes: true is for ingress only",
				"defaultServices: false leaves the load balancer with no service",
				`dnsZone: "example.com" has no name to hold records for`,
			},
		},
		"long lists": {
			inputs{
				"excludeIps": many(2001), "labelSelectors": many(501), "serverIds": many(501), "targetIps": many(501),
				"services": plantest.ManyServices(101), "labels": labels,
			},
			[]string{
				"6 problems",
				"excludeIps: has 2001 entries, and the limit is 2000",
				"labelSelectors: has 501 entries, and the limit is 500",
				"serverIds: has 501 entries, and the limit is 500",
				"targetIps: has 501 entries, and the limit is 500",
				"services: has 101 entries, and the limit is 100",
				"labels: has 201 entries, and the limit is 200",
			},
		},
		"long lists in a service": {
			inputs{"services": []inputs{{
				"listenPort": 443, "protocol": "https", "healthCheck": inputs{"statusCodes": many(21)},
				"certificateIds": many(101), "managedCertificateDomains": many(201),
			}}},
			[]string{
				"3 problems",
				"services[0].healthCheck.statusCodes: has 21 entries, and the limit is 20",
				"services[0].certificateIds: has 101 entries, and the limit is 100",
				"services[0].managedCertificateDomains: has 201 entries, and the limit is 200",
			},
		},
		"the cloud controller on the API": {
			inputs{"cloudControllerManaged": true},
			[]string{"cloudControllerManaged: true is for ingress only", "6443", `set role to "ingress"`},
		},
		"the cloud controller on a combined load balancer": {
			inputs{"cloudControllerManaged": true, "role": "combined"},
			[]string{"cloudControllerManaged: true is for ingress only", `set role to "ingress"`},
		},
	} {
		t.Run(name, func(t *testing.T) { plantest.NewCluster(t, 3, 0).AssertRefused(tc.in, tc.want...) })
	}
}
