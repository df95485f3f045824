package sandbox

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// inherited are the caller's variables that commands see, besides PATH.
var inherited = []string{"USER", "LOGNAME", "LANG", "TZ", "GOCOVERDIR"}

// Project returns the variables that select a Hetzner project, for [Options.Env].
func Project(endpoint, token string) map[string]string {
	return map[string]string{"HCLOUD_ENDPOINT": endpoint, "HCLOUD_TOKEN": token}
}

// Setenv sets a variable for later commands. An empty value is passed on as such.
func (s *Stack) Setenv(name, value string) { s.env[name] = value }

// Environ returns the commands' environment, for other programs that should act on this stack.
func (s *Stack) Environ() []string {
	environ := make([]string, 0, len(s.env))
	for name, value := range s.env {
		environ = append(environ, name+"="+value)
	}
	slices.Sort(environ)
	return environ
}

func (s *Stack) isolatedEnv() map[string]string {
	deadEnd := s.serve(refuse)
	env := map[string]string{
		"HOME":   s.root,
		"TMPDIR": s.tempDir(),
		"PATH":   s.bin + string(os.PathListSeparator) + os.Getenv("PATH"),

		"HTTP_PROXY":      deadEnd,
		"HTTPS_PROXY":     deadEnd,
		"NO_PROXY":        "127.0.0.1,::1,localhost",
		"HCLOUD_ENDPOINT": deadEnd + "/v1",

		"PULUMI_HOME":              filepath.Join(s.root, "home"),
		"PULUMI_BACKEND_URL":       "file://" + s.backendDir(),
		"PULUMI_STACK":             StackName,
		"PULUMI_CONFIG_PASSPHRASE": "",
		"PULUMI_DEBUG_COMMANDS":    "true", // Reveals --event-log.

		"PULUMI_SKIP_UPDATE_CHECK":                      "true",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION":   "true",
		"PULUMI_DISABLE_REGISTRY_RESOLVE":               "true",
		"PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS": "true",

		// The processes are too short-lived to gain from collecting garbage, and many run side by side.
		"GOGC": "off", "GOMEMLIMIT": "512MiB", "PULUMI_PARALLEL": "8",
	}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env[name] = value
		}
	}
	return env
}

// refuse receives whatever would have left the machine.
func refuse(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "the sandbox is offline", http.StatusForbidden)
}

func findCLI(chosen, bin string) (string, error) {
	if chosen != "" {
		cli, err := filepath.Abs(chosen)
		if err != nil {
			return "", err
		}
		return exec.LookPath(cli)
	}
	if cli, err := exec.LookPath(filepath.Join(bin, "pulumi")); err == nil {
		return cli, nil
	}
	cli, err := exec.LookPath("pulumi")
	if err != nil {
		return "", fmt.Errorf("pulumi is neither in %s nor on PATH: install it, or run `make tools`", bin)
	}
	return cli, nil
}
