package inputs_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestMistakesInTheInputsAreListedTogether(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		in   Inputs
		want []string
	}{
		"services": {
			Inputs{"role": "ingress", "services": []Inputs{
				{"listenPort": 70000},
				{"listenPort": 81, "healthCheck": Inputs{"retries": 0}},
				{"listenPort": 82, "healthCheck": Inputs{"interval": 5, "timeout": 15}},
				{"listenPort": 81},
				{"listenPort": 443, "protocol": "https", "http": Inputs{"redirectHttp": true}},
				{"listenPort": 83, "http": Inputs{"stickySessions": true}, "certificateIds": []string{"7"}},
				{"listenPort": 84, "healthCheck": Inputs{"protocol": "tcp", "path": "/"}},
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
			Inputs{
				"role": computed("ingres"), "distribution": computed("k8s"), "algorithm": computed("random"),
				"services": []Inputs{{"listenPort": 53, "protocol": computed("udp")}},
			},
			[]string{
				`role: "ingres" is not valid. Use one of: control-plane, ingress, combined.`,
				`distribution: "k8s" is not valid. Use one of: kubeadm, k3s, rke2, k0s, talos.`,
				`algorithm: "random" is not valid. Use one of: round_robin, least_connections.`,
				`services[0].protocol: "udp" is not valid. Use one of: tcp, http, https.`,
			},
		},
		"malformed values": {
			Inputs{
				"clusterName": "my cluster", "privateIp": "10.0.2.5", "excludeIps": []string{"10.0.1.77/28"},
				"labels": Inputs{"team": "a/b"}, "labelSelectors": []string{"role=a or b"}, "serverIds": []string{"cp-1"},
				"targetIps": []string{"10.0.9.0/24"}, "hostname": "https://api.example.com",
			},
			[]string{
				`clusterName: "my cluster" is not a valid Hetzner label value`,
				"privateIp: 10.0.2.5 is not a host address of subnet 10.0.1.0/24",
				`excludeIps[0]: "10.0.1.77/28"`, "10.0.1.64/28",
				`labels["team"]: "a/b" is not a valid Hetzner label value`,
				`labelSelectors[0]: "role=a or b" is not a label selector`,
				`serverIds[0]: "cp-1" is not a Hetzner ID`,
				`targetIps[0]: "10.0.9.0/24" is not a server's IP address`,
				`hostname: "https://api.example.com" is not a full DNS name`,
			},
		},
		"contradictions": {
			Inputs{
				"subnetId": nil, "publicInterface": false, "privateIp": "10.0.1.9", "primaryIpv4Id": "7",
				"targetIps": []string{"203.0.113.7"}, "includeControlPlanes": true, "defaultServices": false, "dnsZone": "example.com",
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
			Inputs{
				"excludeIps": slices.Repeat([]string{"x"}, 2001), "labelSelectors": slices.Repeat([]string{"x"}, 501),
				"serverIds": slices.Repeat([]string{"x"}, 501), "targetIps": slices.Repeat([]string{"x"}, 501),
				"services": tcpServices(101), "labels": numberedLabels(201),
			},
			[]string{
				"6 problems", "excludeIps: has 2001 entries, and the limit is 2000", "labelSelectors: has 501 entries, and the limit is 500",
				"serverIds: has 501 entries, and the limit is 500", "targetIps: has 501 entries, and the limit is 500",
				"services: has 101 entries, and the limit is 100", "labels: has 201 entries, and the limit is 200",
			},
		},
		"long lists in a service": {
			Inputs{"services": []Inputs{{
				"listenPort": 443, "protocol": "https", "healthCheck": Inputs{"statusCodes": slices.Repeat([]string{"x"}, 21)},
				"certificateIds": slices.Repeat([]string{"x"}, 101), "managedCertificateDomains": slices.Repeat([]string{"x"}, 201),
			}}},
			[]string{
				"3 problems", "services[0].healthCheck.statusCodes: has 21 entries, and the limit is 20",
				"services[0].certificateIds: has 101 entries, and the limit is 100",
				"services[0].managedCertificateDomains: has 201 entries, and the limit is 200",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := NewCluster(t).NewStack()
			s.Declare(tc.in)
			s.AssertRefused(tc.want...)
		})
	}
}

func TestAnotherSpellingIsTheSameLoadBalancer(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	s := c.NewStack()
	server := IDText(c.ControlPlanes[0])
	s.Declare(Inputs{
		"clusterName": " prod ", "role": computed("Control_Plane"), "distribution": computed("RKE2"), "location": "FSN1", "type": " LB11",
		"algorithm": computed("least-connections"), "subnetId": c.Subnet("10.0.1.77/24 "), "privateIp": " 10.0.1.200",
		"labelSelectors": []string{" role == control-plane , cluster=prod"}, "serverIds": []string{server + " ", server},
		"hostname": "API.Example.com.", "dnsZone": "Example.COM",
		"services": []Inputs{{"listenPort": 80, "protocol": computed("HTTP"), "healthCheck": Inputs{"statusCodes": []string{"301", " 200"}}}},
	})
	s.Up()

	s.Declare(Inputs{
		"role": "control-plane", "distribution": "rke2", "location": "fsn1", "type": "lb11",
		"algorithm": "least_connections", "privateIp": "10.0.1.200",
		"labelSelectors": []string{DefaultSelector}, "serverIds": []string{server},
		"hostname": "api.example.com", "dnsZone": "example.com",
		"services": []Inputs{{"listenPort": 80, "protocol": "http", "healthCheck": Inputs{"statusCodes": []string{"200", "301"}}}},
	})

	s.UpChangesNothing("--refresh")
	assert.Equal(t, "10.0.1.200", c.LoadBalancer(APIName).PrivateIP())
}

// computed gets text past Pulumi YAML's own check of enums, as configuration or another language would.
func computed(text string) Inputs { return Inputs{"fn::join": []any{"", []string{text}}} }

// tcpServices returns services on the ports from 1001 up.
func tcpServices(count int) []Inputs {
	services := make([]Inputs, count)
	for i := range services {
		services[i] = Inputs{"listenPort": 1001 + i}
	}
	return services
}

func numberedLabels(count int) Inputs {
	labels := Inputs{}
	for i := range count {
		labels[fmt.Sprint("key", i)] = "value"
	}
	return labels
}
