package inputs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestMistakesInTheInputsAreListedTogether(t *testing.T) {
	t.Parallel()
	s := NewCluster(t).NewStack()
	s.Declare(Inputs{
		"clusterName": "my cluster", "privateIp": "10.0.2.5", "excludeIps": []string{"10.0.1.77/28"},
		"labels": Inputs{"team": "a/b"}, "labelSelectors": []string{"role=a or b"}, "serverIds": []string{"cp-1"},
		"targetIps": []string{"10.0.9.0/24"}, "hostname": "https://api.example.com",
	})

	s.AssertRefused(
		`clusterName: "my cluster" is not a valid Hetzner label value`,
		"privateIp: 10.0.2.5 is not a host address of subnet 10.0.1.0/24",
		`excludeIps[0]: "10.0.1.77/28"`, "10.0.1.64/28",
		`labels["team"]: "a/b" is not a valid Hetzner label value`,
		`labelSelectors[0]: "role=a or b" is not a label selector`,
		`serverIds[0]: "cp-1" is not a Hetzner ID`,
		`targetIps[0]: "10.0.9.0/24" is not a server's IP address`,
		`hostname: "https://api.example.com" is not a full DNS name`,
	)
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
