//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	providerModule = "github.com/hetznercloud/terraform-provider-hcloud"
	toolsModuleDir = "../../tools" // Pins the provider's version.

	wantPassed = 20
	// Hetzner skips this one everywhere, for want of a dedicated server.
	wantSkipped = "TestAccLoadBalancerTargetResource_IPTarget"
)

func TestHetznersAcceptanceTestsPass(t *testing.T) {
	tofu, err := exec.LookPath("tofu")
	require.NoError(t, err, "OpenTofu must be on PATH")
	dir := t.TempDir()
	binary := buildAcceptanceTests(t, dir)

	cloud := simulator.Start(simulator.Options{})
	defer cloud.Close()

	suite := exec.CommandContext(t.Context(), binary, "-test.run=^TestAcc", "-test.v", "-test.parallel=4", "-test.timeout=8m")
	suite.Dir = dir
	suite.Env = isolatedEnvironment(t, dir, tofu, cloud)
	output, err := suite.CombinedOutput()
	require.NoError(t, err, "%s", output)

	verdicts := testsByVerdict(string(output))
	assert.Len(t, verdicts["PASS"], wantPassed)
	assert.Equal(t, []string{wantSkipped}, verdicts["SKIP"])
	for _, r := range cloud.Requests() {
		assert.Less(t, r.Status, 500, "%s %s", r.Method, r.Path)
	}
	t.Logf("%d tests passed, making %d requests", len(verdicts["PASS"]), len(cloud.Requests()))
}

// buildAcceptanceTests compiles the suite, and makes dir look like the checkout in which it finds its templates.
func buildAcceptanceTests(t *testing.T, dir string) string {
	t.Helper()
	binary := filepath.Join(dir, "loadbalancer.test")
	goInTools(t, "test", "-c", "-vet=off", "-o", binary, providerModule+"/internal/loadbalancer")
	source := goInTools(t, "list", "-m", "-f", "{{.Dir}}", providerModule)

	require.NoError(t, os.Mkdir(filepath.Join(dir, ".git"), 0o700))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "internal"), 0o700))
	require.NoError(t, os.Symlink(filepath.Join(source, "internal", "testdata"), filepath.Join(dir, "internal", "testdata")))
	return binary
}

func goInTools(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = toolsModuleDir, &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s: %s", cmd, &stderr)
	return strings.TrimSpace(string(stdout))
}

// isolatedEnvironment inherits only PATH, so that no token or endpoint of the caller's can reach the suite.
// OpenTofu may install providers only from an empty folder; the one under test runs inside the binary.
func isolatedEnvironment(t *testing.T, dir, tofu string, cloud *simulator.Cloud) []string {
	t.Helper()
	config := filepath.Join(dir, "tofurc")
	settings := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", t.TempDir())
	require.NoError(t, os.WriteFile(config, []byte(settings), 0o600))

	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + t.TempDir(),
		"TMPDIR=" + os.TempDir(),
		"HCLOUD_ENDPOINT=" + cloud.Endpoint(),
		"HETZNER_ENDPOINT=" + cloud.Endpoint(),
		"HCLOUD_TOKEN=" + simulator.Token,
		"CHECKPOINT_DISABLE=1",
		"TF_ACC=1",
		"TF_ACC_TERRAFORM_PATH=" + tofu,
		"TF_ACC_PROVIDER_HOST=registry.opentofu.org",
		"TF_ACC_PROVIDER_NAMESPACE=hashicorp",
		"TF_CLI_CONFIG_FILE=" + config,
	}
}

// verdictLine matches top-level tests only: those of subtests are indented.
var verdictLine = regexp.MustCompile(`(?m)^--- (PASS|FAIL|SKIP): (TestAcc\w+)`)

func testsByVerdict(output string) map[string][]string {
	tests := map[string][]string{}
	for _, match := range verdictLine.FindAllStringSubmatch(output, -1) {
		tests[match[1]] = append(tests[match[1]], match[2])
	}
	return tests
}
