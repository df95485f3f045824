package tests_test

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
)

func TestTheExampleWorkflowDeploysAndDestroysAWholeCluster(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("the workflow needs curl, which is not on PATH")
	}
	c := newCluster(t, withNodes(0, 0), withSimulator(simulator.Options{ProbeInterval: 100 * time.Millisecond}))
	c.AddBackend(simulator.Backend{Selector: "role=control-plane", Port: 6443})
	c.AddBackend(simulator.Backend{Selector: "role=worker", Port: 80})
	c.AddBackend(simulator.Backend{Selector: "role=worker", Port: 443})
	empty, err := c.Snapshot()
	require.NoError(t, err)
	s := c.stack()
	s.program(wholeCluster())

	s.runWorkflowStep("Deploy, and check that nothing is left to change")

	for _, server := range c.Servers() {
		assert.Len(t, server.PublicNet.Firewalls, 1, server.Name)
		assert.Equal(t, server.Name == "worker-1", len(server.Volumes) == 1 && len(server.PublicNet.FloatingIPs) == 1, server.Name)
	}
	assert.True(t, c.loadBalancer(apiName).Protection.Delete)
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

	s.runWorkflowStep("Lift protection, and destroy")

	left, err := c.Snapshot()
	require.NoError(t, err)
	assert.JSONEq(t, string(empty), string(left))
}

// runWorkflowStep runs a step of the example workflow's simulate job, as GitHub would.
func (s *stack) runWorkflowStep(name string) {
	s.t.Helper()
	source, err := os.ReadFile(checkout + "/examples/github-actions/pulumi.yml")
	require.NoError(s.t, err)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	require.NoError(s.t, yaml.Unmarshal(source, &workflow))
	for _, step := range workflow.Jobs["simulate"].Steps {
		if step.Name == name {
			shell := exec.CommandContext(s.t.Context(), "bash", "-ec", step.Run)
			shell.Dir = s.Dir()
			// The workflow makes and selects a stack of its own.
			shell.Env = slices.DeleteFunc(s.Environ(), func(v string) bool { return strings.HasPrefix(v, "PULUMI_STACK=") })
			output, err := shell.CombinedOutput()
			require.NoError(s.t, err, "%s", output)
			return
		}
	}
	require.Failf(s.t, "the workflow has no such step", "%q", name)
}

// wholeCluster is a program that makes everything it needs, and protects what a real one would.
func wholeCluster() sandbox.Program {
	// The YAML host refuses a resource's own ID, a string, in an integer input, so the number is looked up by name.
	// Passing the name together with the ID keeps a preview from looking for what does not exist yet.
	number := func(function, resource string) inputs {
		both := inputs{"fn::split": []string{"/", "${" + resource + ".name}/${" + resource + ".id}"}}
		name := inputs{"fn::select": []any{0, both}}
		return inputs{"fn::invoke": inputs{"function": "hcloud:" + function, "arguments": inputs{"name": name}, "return": "id"}}
	}
	server := func(name, role string) sandbox.Resource {
		return sandbox.Resource{Type: "hcloud:Server", Properties: inputs{
			"name": name, "serverType": "ccx13", "image": "ubuntu-24.04", "location": "fsn1", "backups": true,
			"labels":   inputs{"cluster": clusterName, "role": role},
			"userData": "server: ${api.privateEndpoint}",
			"networks": []inputs{{"networkId": "${subnet.networkId}", "aliasIps": []string{}}},
		}, Options: inputs{
			"ignoreChanges": []string{"networks"}, // The hcloud provider shows a change there in every preview.
		}}
	}
	balancer := func(role, hostname string) sandbox.Resource {
		return sandbox.Resource{Type: sandbox.ComponentType, Properties: inputs{
			"clusterName": clusterName, "role": role, "subnetId": "${subnet.id}", "location": "fsn1",
			"hostname": hostname, "dnsZone": "${zone.name}", "deleteProtection": true,
		}}
	}
	return sandbox.Program{
		Variables: inputs{"networkId": number("getNetwork", "network"), "workerId": number("getServer", "worker1")},
		Resources: resources{
			"network": {Type: "hcloud:Network", Properties: inputs{"ipRange": "172.16.0.0/16"}},
			"subnet": {Type: "hcloud:NetworkSubnet", Properties: inputs{
				"networkId": "${networkId}", "type": "cloud", "networkZone": "eu-central", "ipRange": "172.16.1.0/24",
			}},
			"zone": {Type: "hcloud:Zone", Properties: inputs{"name": "example.com", "mode": "primary"}},
			"firewall": {Type: "hcloud:Firewall", Properties: inputs{
				"applyTos": []inputs{{"labelSelector": "cluster=" + clusterName}},
				"rules":    []inputs{{"direction": "in", "protocol": "tcp", "port": "22", "sourceIps": []string{"0.0.0.0/0", "::/0"}}},
			}},
			"cp1":     server("cp-1", "control-plane"),
			"worker1": server("worker-1", "worker"),
			"worker2": server("worker-2", "worker"),
			"data": {
				Type:       "hcloud:Volume",
				Properties: inputs{"size": 10, "serverId": "${workerId}", "format": "ext4", "deleteProtection": true},
				Options:    inputs{"protect": true},
			},
			"egress":  {Type: "hcloud:FloatingIp", Properties: inputs{"type": "ipv4", "serverId": "${workerId}"}},
			"api":     balancer("control-plane", "api.example.com"),
			"ingress": balancer("ingress", "www.example.com"),
		},
	}
}
