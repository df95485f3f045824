//go:build examples

package examples

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// cloudInit is a server's user data, which the examples write as JSON.
type cloudInit struct {
	Files    []struct{ Path, Permissions, Content string } `json:"write_files"`
	Commands []string                                      `json:"runcmd"`
}

type k3sConfig struct {
	ClusterInit bool     `json:"cluster-init"`
	SANs        []string `json:"tls-san"`
	Token       string   `json:"token"`
	AgentToken  string   `json:"agent-token"`
}

func (s *stack) cloudInit(server int64) (parsed cloudInit) {
	s.t.Helper()
	document, ok := strings.CutPrefix(s.cloud.UserData(server), "#cloud-config\n")
	require.True(s.t, ok, document)
	require.NoError(s.t, json.Unmarshal([]byte(document), &parsed))
	return parsed
}

func (c cloudInit) k3sConfig(t *testing.T) (config k3sConfig) {
	t.Helper()
	require.NotEmpty(t, c.Files)
	require.Equal(t, "/etc/rancher/k3s/config.yaml", c.Files[0].Path)
	require.NoError(t, json.Unmarshal([]byte(c.Files[0].Content), &config))
	return config
}

// A machine is what a server finds when it boots. See testdata/standin.sh. In the zero value, no API answers.
type machine struct {
	// later is how long from now the server boots.
	later                    time.Duration
	apiStatus, deleteStatus  int
	apiAfter, interfaceAfter int
	installer                string
}

// boot runs the commands as cloud-init does, with nothing on PATH but sh and stand-ins.
// It returns what they have done to the cluster, and what they have printed if they fail.
func (c cloudInit) boot(t *testing.T, m machine) (actions, failure string) {
	t.Helper()
	dir := t.TempDir()
	standIn, err := filepath.Abs("testdata/standin.sh")
	require.NoError(t, err)
	for _, name := range []string{"curl", "cut", "date", "hostname", "ip", "k3s", "networkctl", "sleep"} {
		require.NoError(t, os.Symlink(standIn, filepath.Join(dir, name)))
	}
	require.NoError(t, os.Symlink("/bin/sh", dir+"/sh"))
	for name, content := range map[string]string{"clock": "0\n", "log": "", "runcmd": strings.Join(c.Commands, "\n")} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}

	script := exec.CommandContext(t.Context(), "/bin/sh", "runcmd")
	script.Dir, script.Env = dir, []string{
		"PATH=" + dir,
		fmt.Sprint("BOOT_TIME=", time.Now().Add(m.later).Unix()),
		fmt.Sprintf("API_STATUS=%03d", m.apiStatus),
		fmt.Sprint("API_AFTER=", m.apiAfter),
		fmt.Sprint("DELETE_STATUS=", cmp.Or(m.deleteStatus, 200)),
		fmt.Sprint("INTERFACE_AFTER=", m.interfaceAfter),
		"INSTALLER=" + cmp.Or(m.installer, "ok"),
	}
	if printed, err := script.CombinedOutput(); err != nil {
		failure = fmt.Sprint(string(printed), err)
	}
	return read(t, dir+"/log"), failure
}

// What a boot of the production example does to the cluster.
const (
	nodeFlags = " --node-ip 10.0.1.9 --flannel-iface enp7s0\n"
	joinFlags = " --server=" + productionAPI + nodeFlags

	founds       = "install v1.34.1+k3s1 server --cluster-init" + nodeFlags
	deletesNode  = "DELETE " + productionAPI + "/api/v1/nodes/node\n"
	joins        = deletesNode + "install v1.34.1+k3s1 server" + joinFlags + "scale coredns\n"
	joinsAsAgent = "install v1.34.1+k3s1 agent" + joinFlags
)

// testBootDecisions takes the user data of a first deploy, and that of the first control plane's next generation.
func testBootDecisions(t *testing.T, founder, second, worker, successor cloudInit) {
	const notReady = "is not ready after ten minutes"
	live := machine{apiStatus: 200}
	for _, c := range []struct {
		name             string
		server           cloudInit
		machine          machine
		actions, failure string
	}{
		{"the first server founds", founder, machine{}, founds, ""},
		{"the second waits and joins", second, machine{apiStatus: 200, apiAfter: 90, deleteStatus: 404}, joins, ""},
		{"the second never founds", second, machine{}, "", notReady},
		{"a worker waits and joins", worker, machine{apiStatus: 200, apiAfter: 90}, joinsAsAgent, ""},

		{"a new generation joins a live API", successor, live, joins, ""},
		{"a new generation fails at a silent API", successor, machine{}, "", notReady},
		{"the founder's user data joins a live API", founder, live, joins, ""},
		{"the founder's user data outlasts a short silence", founder, machine{apiStatus: 200, apiAfter: 15}, joins, ""},
		{"the founder's user data fails at a sick API", founder, machine{apiStatus: 500}, "", notReady},
		{"the founder's user data fails at a silent API after an hour", founder, machine{later: time.Hour}, "", notReady},

		{"a late interface is awaited", founder, machine{interfaceAfter: 120}, founds, ""},
		{"the wait for the interface ends", founder, machine{interfaceAfter: 125}, "", "No interface has an address"},
		{"a new token is refused", second, machine{apiStatus: 200, deleteStatus: 401}, deletesNode, "refuses this serverToken"},
		{"a join outlasts a failed first start", second, machine{apiStatus: 200, installer: "fails"}, joins, ""},
		{"a missing installer fails", founder, machine{installer: "missing"}, "", "cannot be downloaded"},
	} {
		t.Run(c.name, func(t *testing.T) {
			actions, failure := c.server.boot(t, c.machine)
			assert.Equal(t, c.actions, actions)
			assert.Equal(t, c.failure == "", failure == "", failure)
			assert.Contains(t, failure, c.failure)
		})
	}
}
