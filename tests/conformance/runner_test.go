//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	providerModule = "github.com/hetznercloud/terraform-provider-hcloud"
	toolsModuleDir = "../../tools" // Pins the provider's version.

	certificateZone = "example.com" // The test of managed certificates needs a zone in the account.
)

// suite is the acceptance tests of one package of Hetzner's provider.
type suite struct {
	name   string
	passes int
	// leftOut holds the tests that are never started, each with the reason.
	leftOut map[string]string
}

// runner holds the compiled suites, in a folder that looks like the checkout in which they find their templates.
type runner struct{ dir, tofu string }

func newRunner(t *testing.T, suites []suite) runner {
	t.Helper()
	tofu, err := exec.LookPath("tofu")
	require.NoError(t, err, "OpenTofu must be on PATH")
	dir := t.TempDir()

	build := []string{"test", "-c", "-vet=off", "-ldflags=-s -w", "-o", dir + string(filepath.Separator)}
	for _, s := range suites {
		build = append(build, path.Join(providerModule, "internal", s.name))
	}
	goInTools(t, build...)

	source := goInTools(t, "list", "-m", "-f", "{{.Dir}}", providerModule)
	require.NoError(t, os.Mkdir(filepath.Join(dir, ".git"), 0o700))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "internal"), 0o700))
	require.NoError(t, os.Symlink(filepath.Join(source, "internal", "testdata"), filepath.Join(dir, "internal", "testdata")))
	return runner{dir, tofu}
}

// run requires every test of the suite that is not left out to pass against a new simulator.
func (r runner) run(t *testing.T, s suite, options simulator.Options) {
	t.Helper()
	cloud := simulator.Start(options)
	defer cloud.Close()
	cloud.AddZone(certificateZone)
	invoke := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), filepath.Join(r.dir, s.name+".test"), args...)
		cmd.Dir, cmd.Env = r.dir, isolatedEnvironment(t, r.tofu, cloud)
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}

	// Some of Hetzner's tests reach beyond the API, so a suite that has changed is not started.
	all := strings.Fields(invoke("-test.list=^TestAcc"))
	require.Subset(t, all, slices.Collect(maps.Keys(s.leftOut)))
	wanted := slices.DeleteFunc(all, func(name string) bool { return s.leftOut[name] != "" })
	require.Len(t, wanted, s.passes, "the suite has changed: check that its new tests talk only to the API, then update its entry")

	output := invoke("-test.run=^("+strings.Join(wanted, "|")+")$", "-test.v", "-test.parallel=4", "-test.timeout=20m")
	assert.ElementsMatch(t, wanted, passedTests(output))
	for _, r := range cloud.Requests() {
		assert.Less(t, r.Status, 500, "%s %s", r.Method, r.Path)
	}
	t.Logf("%d tests passed, making %d requests", len(wanted), len(cloud.Requests()))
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
func isolatedEnvironment(t *testing.T, tofu string, cloud *simulator.Cloud) []string {
	t.Helper()
	config := filepath.Join(t.TempDir(), "tofurc")
	settings := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", t.TempDir())
	require.NoError(t, os.WriteFile(config, []byte(settings), 0o600))

	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + t.TempDir(),
		"TMPDIR=" + os.TempDir(),
		"HCLOUD_ENDPOINT=" + cloud.Endpoint(),
		"HETZNER_ENDPOINT=" + cloud.Endpoint(),
		"HCLOUD_TOKEN=" + simulator.Token,
		"TEST_CERTIFICATE_DOMAIN=" + certificateZone,
		"CHECKPOINT_DISABLE=1",
		"GOGC=400", // OpenTofu starts thousands of times, and never lives long enough to gain from collecting.
		"TF_ACC=1",
		"TF_ACC_TERRAFORM_PATH=" + tofu,
		"TF_ACC_PROVIDER_HOST=registry.opentofu.org",
		"TF_ACC_PROVIDER_NAMESPACE=hashicorp",
		"TF_CLI_CONFIG_FILE=" + config,
	}
}

// passLine matches top-level tests only: those of subtests are indented.
var passLine = regexp.MustCompile(`(?m)^--- PASS: (TestAcc\w+)`)

func passedTests(output string) (names []string) {
	for _, match := range passLine.FindAllStringSubmatch(output, -1) {
		names = append(names, match[1])
	}
	return names
}
