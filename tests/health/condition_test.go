package health_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestEveryRunSaysWhatIsWrongRightNow(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 2))
	s := c.NewStack()
	s.Declare(Inputs{"role": "ingress"})
	s.Up()
	AssertWarnings(t, s.Preview())

	c.SetHealth(c.Workers[1], 0, "unhealthy", "layer4_timeout")
	c.SetHealth(c.Workers[0], 443, "unhealthy", "")
	_, _, err := c.Client().LoadBalancer.AddService(t.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancer(IngressName).ID}, Forwarding(22, 22))
	require.NoError(t, err)

	for _, run := range []sandbox.Result{s.Preview(), s.Up()} {
		AssertWarnings(t, run, "no target is healthy on port 443", "port 80 is unhealthy (layer4_timeout)", "port 22 is open, and nothing in this stack declares it")
		assert.Contains(t, WarningsOf(run), `server "worker-2"`)
		assert.Empty(t, run.Changes())
	}
}
