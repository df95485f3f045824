package create_test

import (
	"crypto/tls"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestTheExampleWorkflowDeploysAndDestroysAWholeCluster(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("the workflow needs curl, which is not on PATH")
	}
	c := NewCluster(t, WithNodes(0, 0), WithSimulator(simulator.Options{ProbeInterval: 100 * time.Millisecond}))
	c.AddBackend(simulator.Backend{Selector: "role=control-plane", Port: 6443})
	c.AddBackend(simulator.Backend{Selector: "role=worker", Port: 80})
	c.AddBackend(simulator.Backend{Selector: "role=worker", Port: 443})
	empty, err := c.Snapshot()
	require.NoError(t, err)
	s := c.NewStack()
	s.DeclareProgram(wholeCluster())

	runWorkflowStep(s, "Deploy, and check that nothing is left to change")

	for _, server := range c.Servers() {
		assert.Len(t, server.PublicNet.Firewalls, 1, server.Name)
		assert.Equal(t, server.Name == "worker-1", len(server.Volumes) == 1 && len(server.PublicNet.FloatingIPs) == 1, server.Name)
	}
	assert.True(t, c.LoadBalancer(APIName).Protection.Delete)
	client := &http.Client{Transport: &http.Transport{
		DialContext: c.DialContext, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, // Nobody vouches for the built-in backend.
	}}
	for url, servers := range map[string][]string{
		"https://api.example.com:6443": {"cp-1", "cp-1"},
		"http://www.example.com":       {"worker-1", "worker-2"},
		"https://www.example.com":      {"worker-1", "worker-2"},
	} {
		answer := func(t require.TestingT) string {
			response, err := client.Get(url)
			require.NoError(t, err)
			defer func() { _ = response.Body.Close() }()
			body, err := io.ReadAll(response.Body)
			require.NoError(t, err)
			return strings.TrimSpace(string(body))
		}
		require.EventuallyWithT(t, func(t *assert.CollectT) {
			assert.ElementsMatch(t, servers, []string{answer(t), answer(t)}, url)
		}, time.Minute, 50*time.Millisecond)
	}

	runWorkflowStep(s, "Lift protection, and destroy")

	left, err := c.Snapshot()
	require.NoError(t, err)
	assert.JSONEq(t, string(empty), string(left))
}

// runWorkflowStep runs a step of the example workflow's simulate job, as GitHub would.
func runWorkflowStep(s *Stack, name string) {
	s.T.Helper()
	source, err := os.ReadFile(Checkout + "/examples/github-actions/pulumi.yml")
	require.NoError(s.T, err)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	require.NoError(s.T, yaml.Unmarshal(source, &workflow))
	for _, step := range workflow.Jobs["simulate"].Steps {
		if step.Name == name {
			shell := exec.CommandContext(s.T.Context(), "bash", "-ec", step.Run)
			shell.Dir = s.Dir()
			// The workflow makes and selects a stack of its own.
			shell.Env = slices.DeleteFunc(s.Environ(), func(v string) bool { return strings.HasPrefix(v, "PULUMI_STACK=") })
			output, err := shell.CombinedOutput()
			require.NoError(s.T, err, "%s", output)
			return
		}
	}
	require.Failf(s.T, "the workflow has no such step", "%q", name)
}

// wholeCluster is a program that makes everything it needs, and protects what a real one would.
func wholeCluster() sandbox.Program {
	// The YAML host refuses a resource's own ID, a string, in an integer input, so the number is looked up by name.
	// Passing the name together with the ID keeps a preview from looking for what does not exist yet.
	number := func(function, resource string) Inputs {
		both := Inputs{"fn::split": []string{"/", "${" + resource + ".name}/${" + resource + ".id}"}}
		name := Inputs{"fn::select": []any{0, both}}
		return Inputs{"fn::invoke": Inputs{"function": "hcloud:" + function, "arguments": Inputs{"name": name}, "return": "id"}}
	}
	server := func(name, role string) sandbox.Resource {
		return sandbox.Resource{Type: "hcloud:Server", Properties: Inputs{
			"name": name, "serverType": "ccx13", "image": "ubuntu-24.04", "location": "fsn1", "backups": true,
			"labels":   Inputs{"cluster": ClusterName, "role": role},
			"userData": "server: ${api.privateEndpoint}",
			"networks": []Inputs{{"networkId": "${subnet.networkId}", "aliasIps": []string{}}},
		}, Options: Inputs{
			"ignoreChanges": []string{"networks"}, // The hcloud provider shows a change there in every preview.
		}}
	}
	balancer := func(role, hostname string) sandbox.Resource {
		return sandbox.Resource{Type: sandbox.ComponentType, Properties: Inputs{
			"clusterName": ClusterName, "role": role, "subnetId": "${subnet.id}", "location": "fsn1",
			"hostname": hostname, "dnsZone": "${zone.name}", "deleteProtection": true,
		}}
	}
	return sandbox.Program{
		Variables: Inputs{"networkId": number("getNetwork", "network"), "workerId": number("getServer", "worker1")},
		Resources: Resources{
			"network": {Type: "hcloud:Network", Properties: Inputs{"ipRange": "172.16.0.0/16"}},
			"subnet": {Type: "hcloud:NetworkSubnet", Properties: Inputs{
				"networkId": "${networkId}", "type": "cloud", "networkZone": "eu-central", "ipRange": "172.16.1.0/24",
			}},
			"zone": {Type: "hcloud:Zone", Properties: Inputs{"name": "example.com", "mode": "primary"}},
			"firewall": {Type: "hcloud:Firewall", Properties: Inputs{
				"applyTos": []Inputs{{"labelSelector": "cluster=" + ClusterName}},
				"rules":    []Inputs{{"direction": "in", "protocol": "tcp", "port": "22", "sourceIps": []string{"0.0.0.0/0", "::/0"}}},
			}},
			"cp1":     server("cp-1", "control-plane"),
			"worker1": server("worker-1", "worker"),
			"worker2": server("worker-2", "worker"),
			"data": {
				Type:       "hcloud:Volume",
				Properties: Inputs{"size": 10, "serverId": "${workerId}", "format": "ext4", "deleteProtection": true},
				Options:    Inputs{"protect": true},
			},
			"egress":  {Type: "hcloud:FloatingIp", Properties: Inputs{"type": "ipv4", "serverId": "${workerId}"}},
			"api":     balancer("control-plane", "api.example.com"),
			"ingress": balancer("ingress", "www.example.com"),
		},
	}
}
