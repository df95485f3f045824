//go:build kubernetes

package kubernetes

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

const healthHeading = "## The API's health check"

// verdicts are a load balancer's opinions of three API servers, which differ in what they let an anonymous client do.
type verdicts struct{ allowed, refused, onlyReadyz string }

func TestEachDistributionsDefaultCheck(t *testing.T) {
	c := newCluster(t)
	components := map[string]inputs{"api": {}} // This one names no distribution.
	for _, distribution := range []string{"kubeadm", "k3s", "rke2", "k0s", "talos"} {
		components[distribution] = inputs{"distribution": distribution}
	}
	certSans := c.deploy(components).certSans

	store := startEtcd(t)
	authentication := writeFile(t, t.TempDir(), "authentication.yaml", []byte(documented(t, "_index.md", healthHeading, "yaml")))
	allowing := startAPIServer(t, store, certSans, allowAnonymous)
	refusing := startAPIServer(t, store, certSans, refuseAnonymous)
	allowingReadyz := startAPIServer(t, store, certSans, "--authentication-config="+authentication)

	// New nodes start unknown, so no verdict is left over from an earlier state.
	expect := func(state string, ofKubeadm, ofOthers verdicts) {
		nodes := []int64{c.addNode("allowing", allowing), c.addNode("refusing", refusing), c.addNode("readyz", allowingReadyz)}
		for name := range components {
			want := ofOthers
			if name == "kubeadm" {
				want = ofKubeadm
			}
			got := verdicts{c.firstVerdict(name, nodes[0]), c.firstVerdict(name, nodes[1]), c.firstVerdict(name, nodes[2])}
			assert.Equal(t, want, got, "%s, %s", name, state)
		}
		for _, node := range nodes {
			c.RemoveServer(node)
		}
	}

	expect("ready",
		verdicts{allowed: "healthy", refused: "unhealthy 401", onlyReadyz: "healthy"},
		verdicts{allowed: "healthy", refused: "healthy", onlyReadyz: "healthy"})

	store.stop()
	for _, api := range []*apiServer{allowing, refusing, allowingReadyz} {
		api.awaitReadyz(t, http.StatusInternalServerError) // For a moment, it repeats its last verdict on etcd.
	}
	expect("without etcd",
		verdicts{allowed: "unhealthy 500", refused: "unhealthy 401", onlyReadyz: "unhealthy 500"},
		verdicts{allowed: "unhealthy 500", refused: "healthy", onlyReadyz: "unhealthy 500"})
}

func TestTheDocumentedCheckSuitsAKubeadmThatRefusesAnonymousRequests(t *testing.T) {
	c := newCluster(t)
	in := inputs{"distribution": "kubeadm"}
	out := c.deploy(map[string]inputs{"api": in})
	api := startAPIServer(t, startEtcd(t), out.certSans, refuseAnonymous)
	node := c.addNode("cp-1", api)

	require.Equal(t, "unhealthy 401", c.firstVerdict("api", node))
	printed, err := c.kubectl(t, api, out.endpoint, "get", "--raw=/readyz")
	require.Error(t, err)
	require.Contains(t, printed, "Bad Gateway")

	// In braces, the TypeScript line is also YAML.
	require.NoError(t, yaml.Unmarshal([]byte("{"+documented(t, "_index.md", healthHeading, "ts")+"}"), &in))
	require.Equal(t, "kubeadm", in["distribution"])
	c.deploy(map[string]inputs{"api": in})

	require.Eventually(t, func() bool { return c.health("api", node) == "healthy" }, patience, pause)
	printed, err = c.kubectl(t, api, out.endpoint, "get", "--raw=/readyz")
	require.NoError(t, err, printed)
	assert.Equal(t, "ok", printed)
}
