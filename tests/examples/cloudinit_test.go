//go:build examples

package examples

import (
	"encoding/json"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// cloudInit is a server's user data, which the examples write as JSON.
type cloudInit struct {
	Files    []struct{ Path, Content string } `json:"write_files"`
	Commands []string                         `json:"runcmd"`
}

type k3sConfig struct {
	ClusterInit bool     `json:"cluster-init"`
	Server      string   `json:"server"`
	SANs        []string `json:"tls-san"`
	NodeIP      string   `json:"node-ip"`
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

// installs runs the commands in a shell that can start no program, and returns what they delete, and the version and
// arguments that k3s's installer would get. The machine has 10.0.1.9 on enp7s0, and apiAnswers says whether a cluster exists.
func (c cloudInit) installs(t *testing.T, apiAnswers bool) string {
	t.Helper()
	machine := `PATH=/nonexistent
ip() { echo '3: enp7s0    inet 10.0.1.9/32 brd 10.0.1.9 scope global dynamic enp7s0'; }
sh() { shift 2; echo "$INSTALL_K3S_VERSION $*"; }
hostname() { echo node; }
cut() { echo token; }
curl() { case $* in */readyz) ` + strconv.FormatBool(apiAnswers) + ` ;; *DELETE*) for url; do :; done; echo DELETE "$url" ;; esac; }
`
	printed, err := exec.CommandContext(t.Context(), "sh", "-euc", machine+strings.Join(c.Commands, "\n")).CombinedOutput()
	require.NoError(t, err, string(printed))
	return strings.TrimSpace(string(printed))
}
