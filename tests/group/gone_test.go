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

	for input, value := range map[string]string{"userData": "v2", "serverType": "cx33"} {
		f.nodes[1] = Inputs{"name": "cp-2", input: value}
		f.declare()
		f.AssertRefused(`the server of node "cp-2" no longer exists`, "pulumi up --refresh")
	}

	f.nodes[1] = Inputs{"name": "cp-2", "userData": "v2", "serverType": "cx33"}
	f.up("--refresh", withPreview)
	f.assertWhole()
}

func TestARollGoesOnAfterTheReplyToADeletionWasLost(t *testing.T) {
	t.Skip("Fails: hcloud shuts the server down before it deletes it, and takes not_found for an error.")
	t.Parallel()
	f := servingFleet(t, 3)
	f.nodes[0]["userData"] = "v2"
	f.declare()
	f.Cluster.Inject(simulator.Fault{Method: http.MethodDelete, Path: anyServer, LoseReply: true})
	f.AssertFailed(f.TryUp(), "EOF")

	f.Up()

	assert.Equal(t, []string{"cp-1 v2", "cp-2 v1", "cp-3 v1"}, f.versions())
}
