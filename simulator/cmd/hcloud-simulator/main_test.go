package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestItServesTheSceneUntilStopped(t *testing.T) {
	scene := filepath.Join(t.TempDir(), "scene.json")
	require.NoError(t, os.WriteFile(scene, []byte(`{"servers": [{"name": "cp-1"}]}`), 0o600))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, stdout := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- run(ctx, config{listen: "localhost:0", scene: scene}, stdout)
		_ = stdout.Close()
	}()

	var endpoint, token string
	_, err := fmt.Fscanf(output, "export HCLOUD_ENDPOINT=%s\nexport HCLOUD_TOKEN=%s\n", &endpoint, &token)
	require.NoError(t, err)
	servers, err := hcloud.NewClient(hcloud.WithEndpoint(endpoint), hcloud.WithToken(token)).Server.All(ctx)
	require.NoError(t, err)
	require.Len(t, servers, 1)
	assert.Equal(t, "cp-1", servers[0].Name)

	stop()
	assert.NoError(t, <-done)
}

func TestOnlyLoopbackAddressesParse(t *testing.T) {
	for text, allowed := range map[string]bool{
		"127.0.0.1:4280": true, "[::1]:0": true, "localhost:1": true,
		":4280": false, "0.0.0.0:4280": false, "[::]:4280": false, "192.0.2.1:80": false, "example.com:80": false, "127.0.0.1": false,
	} {
		_, err := loopbackAddress(text)
		assert.Equal(t, allowed, err == nil, text)
	}
}
