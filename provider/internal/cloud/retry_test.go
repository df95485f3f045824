package cloud_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestAnInterruptedRequestDoesNotBlameTheNetwork(t *testing.T) {
	api := simulator.Start(simulator.Options{})
	t.Cleanup(api.Close)
	connection := cloud.Connection{Token: input.Of(simulator.Token), Endpoint: input.Of(api.Endpoint())}
	project, err := new(cloud.Projects).Open(connection)
	require.NoError(t, err)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()

	_, err = project.Current(ctx, 1)

	require.ErrorIs(t, err, context.Canceled)
	assert.NotContains(t, err.Error(), "check the network")
}
