//go:build kubernetes

package kubernetes

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const healthHeading = "## The API's health check"

// verdicts are a load balancer's opinions of three API servers, which differ in what they let an anonymous client do.
type verdicts struct{ allowed, refused, onlyHealth string }

func TestEachDistributionsDefaultCheck(t *testing.T) {
	c := newCluster(t)
	components := map[string]inputs{"api": {}} // This one names no distribution.
	for _, distribution := range []string{"kubeadm", "k3s", "rke2", "k0s", "talos"} {
		components[distribution] = inputs{"distribution": distribution}
	}
	certSans := c.deploy(components).certSans

	store := startEtcd(t)
	allowing := startAPIServer(t, store, certSans, allowAnonymous)
	refusing := startAPIServer(t, store, certSans, refuseAnonymous)
	allowingHealth := startAPIServer(t, store, certSans, documentedFile(t))

	// New nodes start unknown, so no verdict is left over from an earlier state.
	expect := func(state string, want verdicts) {
		nodes := []int64{c.addNode("allowing", allowing), c.addNode("refusing", refusing), c.addNode("health", allowingHealth)}
		for name := range components {
			got := verdicts{c.firstVerdict(name, nodes[0]), c.firstVerdict(name, nodes[1]), c.firstVerdict(name, nodes[2])}
			assert.Equal(t, want, got, "%s, %s", name, state)
		}
		for _, node := range nodes {
			c.RemoveServer(node)
		}
	}

	expect("ready", verdicts{allowed: "healthy", refused: "healthy", onlyHealth: "healthy"})

	store.stop()
	for _, api := range []*apiServer{allowing, refusing, allowingHealth} {
		api.awaitReadyz(t, http.StatusInternalServerError) // For a moment, it repeats its last verdict on etcd.
	}
	expect("without etcd", verdicts{allowed: "unhealthy 500", refused: "healthy", onlyHealth: "unhealthy 500"})
}

func TestAKubeadmThatRefusesAnonymousRequestsGetsTraffic(t *testing.T) {
	c := newCluster(t)
	out := c.deploy(map[string]inputs{"api": {"distribution": "kubeadm"}})
	api := startAPIServer(t, startEtcd(t), out.certSans, refuseAnonymous)

	require.Equal(t, "healthy", c.firstVerdict("api", c.addNode("cp-1", api)))
	printed, err := c.kubectl(t, api, out.endpoint, "get", "--raw=/readyz")
	require.NoError(t, err, printed)
	assert.Equal(t, "ok", printed)
}

func TestTheDocumentedFileOpensTheHealthEndpointsAndNothingElse(t *testing.T) {
	api := startAPIServer(t, startEtcd(t), []string{"api.example.com"}, documentedFile(t))

	for _, path := range []string{"/livez", "/readyz", "/healthz"} {
		api.awaitAnswer(t, path, "", http.StatusOK)
	}
	for _, path := range []string{"/version", "/api"} {
		api.awaitAnswer(t, path, "", http.StatusUnauthorized)
	}
}

func TestTheDocumentedFileBesideTheFlagKeepsTheAPIServerFromStarting(t *testing.T) {
	store := startEtcd(t)
	for _, flag := range []string{allowAnonymous, refuseAnonymous} {
		api := launchAPIServer(t, store, []string{"api.example.com"}, documentedFile(t), flag)

		select {
		case <-api.ended:
			assert.Contains(t, api.log.String(), "cannot be set when anonymous field is configured")
		case <-time.After(patience):
			assert.Fail(t, "it runs with "+flag)
		}
	}
}

// documentedFile returns the flag that gives an API server the manual's authentication file.
func documentedFile(t *testing.T) string {
	t.Helper()
	return "--authentication-config=" + writeFile(t, t.TempDir(), "authentication.yaml", []byte(documented(t, "health-checks.md", healthHeading, "yaml")))
}
