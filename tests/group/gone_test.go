package group_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// The hcloud provider cannot shut down or resize a server that is gone, and its error gives no remedy.
func TestAChangeToAServerThatIsGoneAsksForARefresh(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)
	f.Cluster.RemoveServer(f.server("cp-2").ID)

	const gone = `the server of node "cp-2" no longer exists`
	f.nodes[1] = Inputs{"name": "cp-2", "serverType": "cx33"}
	f.declare()
	f.AssertRefused(gone, "pulumi up --refresh")

	// A preview cannot tell this replacement from one that an earlier run has left half done, so it only warns.
	f.nodes[1] = Inputs{"name": "cp-2", "userData": "v2"}
	f.declare()
	assert.Contains(t, WarningsOf(f.Preview()), "pulumi up --refresh")
	assert.Empty(t, f.Cluster.WritesDuring(func() { f.AssertFailed(f.TryUp(), gone, "pulumi up --refresh") }))

	f.nodes[1] = Inputs{"name": "cp-2", "userData": "v2", "serverType": "cx33"}
	f.up("--refresh", withPreview)
	f.assertWhole()
}

func TestALostReplyToADeletionAsksForARefreshAndAFailedCreationDoesNot(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)
	f.nodes[0]["userData"] = "v2"
	f.declare()
	f.Cluster.Inject(simulator.Fault{Method: http.MethodDelete, Path: anyServer, LoseReply: true})
	f.AssertFailed(f.TryUp(), "EOF")
	f.AssertFailed(f.TryUp(), "pulumi up --refresh")
	f.Up("--refresh")

	f.nodes[1]["userData"] = "v2"
	f.declare()
	f.UpRefusedAt(simulator.Fault{Method: http.MethodPost, Path: "/servers"})
	f.Up(withPreview)

	assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v1"}, f.versions())
}
