package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// The whole check is slow, so one run also shows that it works under every reading and far from the default site.
func TestTheBillCoversWhatTheWholeCheckOrders(t *testing.T) {
	t.Parallel()
	require.NoError(t, sandbox.BuildPlugin(t.Context(), checkout))
	cloud, release := startSimulator(standIn)
	defer release()
	p := projectOf(cloud)
	var err error
	p.site, err = chooseSite(t.Context(), p.client, choice("cpx21", "ash"))
	require.NoError(t, err)

	var answers []string
	ask := func(s scene) { answers = askAll(t.Context(), p, s) }
	require.NoError(t, tryCluster(t.Context(), p, checkout, t.Logf, ask))
	require.NoError(t, p.sweep(t.Context()))

	ordered, stated := map[string]int{}, map[string]int{}
	for _, request := range cloud.Writes() {
		for _, kind := range kindsOrderedBy(t, request) {
			ordered[kind]++
		}
	}
	for _, i := range slices.Concat(p.billedItems(), freeItems) {
		stated[i.kind] += i.count
		assert.Contains(t, p.bill(), fmt.Sprint(i.count, " ", i.words))
	}
	assert.Equal(t, stated, ordered)
	assert.NoError(t, p.requireEmpty(t.Context()), "the cleanup has left something")
	assertAnswers(t, answers, "a dead new target is reported healthy, and gets traffic")
}

// kindsOrderedBy returns the [item] kinds that a request makes if it is accepted.
func kindsOrderedBy(t *testing.T, request simulator.Request) []string {
	t.Helper()
	if request.Method != http.MethodPost {
		return nil
	}
	var body struct {
		Labels           map[string]string
		ServerType       schema.IDOrName `json:"server_type"`
		LoadBalancerType schema.IDOrName `json:"load_balancer_type"`
		PublicNet        map[string]any  `json:"public_net"`
		Type             string
		Size             int
	}
	if request.Body != "" {
		require.NoError(t, json.Unmarshal([]byte(request.Body), &body), request.Path)
	}
	collection, rest, onExisting := strings.Cut(strings.TrimPrefix(request.Path, "/"), "/")
	_, action, _ := strings.Cut(rest, "/actions/")
	kind := collection
	switch collection {
	case "servers":
		kind += " " + body.ServerType.Name
	case "load_balancers":
		kind += " " + body.LoadBalancerType.Name
	case "volumes":
		kind += fmt.Sprint(" ", body.Size)
	case "floating_ips", "primary_ips":
		kind += " " + body.Type
	}

	switch {
	case action == "change_type" || action == "resize":
		return []string{kind}
	case action == "create_image" || action == "enable_backup":
		return []string{"images"}
	case onExisting:
		return nil
	}
	assert.Contains(t, body.Labels, label, "the cleanup would miss this: %s %s", request.Path, request.Body)
	kinds := []string{kind}
	for _, version := range []string{"ipv4", "ipv6"} {
		if (collection == "servers" || collection == "load_balancers") && body.PublicNet["enable_"+version] != false {
			kinds = append(kinds, "primary_ips "+version)
		}
	}
	return kinds
}
