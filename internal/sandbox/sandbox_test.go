package sandbox_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const networkType = "hcloud:index/network:Network"

func newStack(t *testing.T, env map[string]string) *sandbox.Stack {
	t.Helper()
	stack, err := sandbox.New(t.TempDir(), sandbox.Options{Bin: "../../bin", Env: env})
	require.NoError(t, err)
	t.Cleanup(stack.Close)
	return stack
}

func network(name string) sandbox.Program {
	return sandbox.Program{
		Resources: map[string]sandbox.Resource{
			"net": {Type: networkType, Properties: map[string]any{"name": name, "ipRange": "10.0.0.0/16"}},
		},
		Outputs: map[string]any{"name": "${net.name}"},
	}
}

func TestResultsReportStepsAndStateFollows(t *testing.T) {
	cloud := simulator.Start(simulator.Options{})
	defer cloud.Close()
	stack := newStack(t, sandbox.Project(cloud.Endpoint(), simulator.Token))
	require.NoError(t, stack.SetProgram(network("before")))
	require.NoError(t, stack.Up(t.Context()).Err)

	require.NoError(t, stack.SetProgram(network("after")))
	preview := stack.Preview(t.Context())

	require.NoError(t, preview.Err)
	assert.Empty(t, preview.Messages("warning"))
	require.Len(t, preview.Changes(), 1)
	step := preview.Changes()[0]
	assert.Equal(t, "update "+networkType+" net", step.String())
	assert.Equal(t, "before", step.Old["name"])
	assert.Equal(t, "after", step.New["name"])
	assert.Equal(t, "after", step.Outputs["name"])
	outputs, err := stack.Outputs()
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"name": "before"}, outputs)
}

func TestTheCallersSettingsDoNotLeakIn(t *testing.T) {
	for _, name := range []string{"HCLOUD_TOKEN", "HCLOUD_ENDPOINT", "PULUMI_ACCESS_TOKEN", "https_proxy", "HTTPS_PROXY"} {
		t.Setenv(name, "leaked")
	}

	environ := newStack(t, map[string]string{"GOGC": "off"}).Environ()

	assert.NotContains(t, strings.Join(environ, "\n"), "leaked")
	assert.Contains(t, environ, "GOGC=off")
}

func TestKillEndsThePluginsToo(t *testing.T) {
	called, hungUp := make(chan struct{}, 1), make(chan struct{}, 1)
	silentAPI := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, rest, err := http.NewResponseController(w).Hijack()
		if !assert.NoError(t, err) {
			return
		}
		called <- struct{}{}
		_, _ = rest.ReadString(0) // Returns when the plugin is gone.
		assert.NoError(t, conn.Close())
		hungUp <- struct{}{}
	}))
	defer silentAPI.Close()
	stack := newStack(t, sandbox.Project(silentAPI.URL+"/v1", simulator.Token))
	require.NoError(t, stack.SetProgram(network("net")))
	up, err := stack.Start(t.Context(), sandbox.Unattended("up")...)
	require.NoError(t, err)
	ended := make(chan sandbox.Result, 1)
	go func() { ended <- up.Wait() }()
	select {
	case <-called:
	case result := <-ended:
		require.FailNow(t, "the API was never called", result.Output)
	}

	require.NoError(t, up.Kill())

	<-hungUp
	require.ErrorContains(t, (<-ended).Err, "killed")
	state, err := stack.State()
	require.NoError(t, err)
	assert.Len(t, state.PendingOperations, 1)
}
