package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

//go:embed main.tf
var tofuProgram []byte

// openTofu is the same resources with Hetzner's own provider, which is taken from bin/.
func openTofu(n nodes) contender {
	return contender{"OpenTofu", 1, n, func(dir string, p project) (runner, error) {
		bin, err := filepath.Abs("bin")
		if err != nil {
			return nil, err
		}
		configFile := filepath.Join(dir, "tofurc")
		config := fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n    \"hetznercloud/hcloud\" = %q\n  }\n}\n", bin)
		env := []string{
			"HOME=" + dir, "TF_CLI_CONFIG_FILE=" + configFile, "CHECKPOINT_DISABLE=1", "TF_VAR_subnet_id=" + p.subnetID(),
			"TF_VAR_type=" + n.loadBalancerType, "TF_VAR_server_ids=" + strings.ReplaceAll(fmt.Sprint(p.serverIDs), " ", ","),
			"HCLOUD_ENDPOINT=" + p.Endpoint(), "HCLOUD_TOKEN=" + simulator.Token,
		}
		return tofuRunner{dir, env}, errors.Join(
			os.WriteFile(configFile, config, 0o600),
			os.WriteFile(filepath.Join(dir, "main.tf"), tofuProgram, 0o600),
		)
	}}
}

type tofuRunner struct {
	dir string
	env []string
}

func (r tofuRunner) run(ctx context.Context, p phase) error {
	verb := "apply"
	if p == destroy {
		verb = "destroy"
	}
	command := exec.CommandContext(ctx, "tofu", verb, "-auto-approve", "-input=false", "-no-color")
	command.Dir, command.Env = r.dir, r.env
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("tofu %s: %w\n%s", verb, err, output)
	}
	return nil
}

func (tofuRunner) Close() {}
