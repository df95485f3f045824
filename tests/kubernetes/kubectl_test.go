//go:build kubernetes

package kubernetes

import (
	"encoding/base64"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKubectlReachesTheAPIThroughTheLoadBalancer(t *testing.T) {
	c := newCluster(t)
	c.AddZone("example.com")
	// The load balancer comes first, as it does where certSans goes into the servers' user data.
	out := c.deploy(map[string]inputs{"api": {"hostname": "api.example.com", "dnsZone": "example.com"}})
	api := startAPIServer(t, startEtcd(t), out.certSans, allowAnonymous)
	require.Equal(t, "healthy", c.firstVerdict("api", c.addNode("cp-1", api)))

	t.Run("at endpoint and privateEndpoint", func(t *testing.T) {
		printed, err := c.kubectl(t, api, out.endpoint, "create", "namespace", "from-outside")
		require.NoError(t, err, printed)
		printed, err = c.kubectl(t, api, out.privateEndpoint, "get", "namespace", "from-outside", "--output=name")
		require.NoError(t, err, printed)
		assert.Equal(t, "namespace/from-outside\n", printed)
	})

	t.Run("at each of certSans", func(t *testing.T) {
		require.Len(t, out.certSans, 4, "the name, both public addresses and the private one")
		for _, host := range out.certSans {
			printed, err := c.kubectl(t, api, apiURL(host), "get", "--raw=/readyz")
			assert.NoError(t, err, host)
			assert.Equal(t, "ok", printed, host)
		}
	})

	t.Run("but not at another name of the load balancer", func(t *testing.T) {
		_, _, err := c.Client().Zone.CreateRRSet(t.Context(), &hcloud.Zone{Name: "example.com"}, hcloud.ZoneRRSetCreateOpts{
			Name: "other", Type: hcloud.ZoneRRSetTypeA, Records: []hcloud.ZoneRRSetRecord{{Value: out.ipv4}},
		})
		require.NoError(t, err)
		printed, err := c.kubectl(t, api, apiURL("other.example.com"), "get", "--raw=/readyz")
		assert.Error(t, err)
		assert.Contains(t, printed, "certificate is valid for api.example.com, not other.example.com")
	})

	t.Run("with the lines of the docs", func(t *testing.T) {
		// This address is not in the certificate, so kubectl succeeds only if the lines lead it through the proxy.
		writeFile(t, c.stack.Dir(), "simulated.conf", api.kubeconfig("https://"+api.address, ""))
		script, want := commandsAndOutput(documented(t, "simulator.md", "### kubectl", "console"))
		shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
		shell.Dir, shell.Env = c.stack.Dir(), append(c.stack.Environ(), "HCLOUD_SIMULATOR_PROXY="+c.proxyURL)
		printed, err := shell.CombinedOutput()
		require.NoError(t, err, "%s", printed)
		assert.Equal(t, want, string(printed))
	})
}

func apiURL(host string) string { return "https://" + net.JoinHostPort(host, strconv.Itoa(apiPort)) }

// kubectl sends a command to a URL in the simulated project, and returns what it printed.
func (c *cluster) kubectl(t *testing.T, api *apiServer, url string, args ...string) (string, error) {
	t.Helper()
	kubeconfig := writeFile(t, t.TempDir(), "kubeconfig", api.kubeconfig(url, c.proxyURL))
	cmd := exec.CommandContext(t.Context(), "kubectl", append([]string{"--kubeconfig=" + kubeconfig}, args...)...)
	cmd.Env = c.stack.Environ() // An empty home, and none of the caller's KUBE* or proxy settings.
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

// kubeconfig logs in as the administrator, and trusts only this server's certificate.
func (api *apiServer) kubeconfig(url, proxyURL string) []byte {
	return fmt.Appendf(nil, `apiVersion: v1
kind: Config
clusters: [{name: kubernetes, cluster: {server: %q, proxy-url: %q, certificate-authority-data: %q}}]
users: [{name: admin, user: {token: %q}}]
contexts: [{name: admin, context: {cluster: kubernetes, user: admin}}]
current-context: admin
`, url, proxyURL, base64.StdEncoding.EncodeToString(api.certificate), api.adminToken)
}

// commandsAndOutput splits a console block into what is typed and what is printed.
func commandsAndOutput(block string) (commands, output string) {
	for line := range strings.Lines(block) {
		if command, typed := strings.CutPrefix(line, "$ "); typed || strings.HasSuffix(commands, "\\\n") {
			commands += command
		} else {
			output += line
		}
	}
	return commands, output
}
