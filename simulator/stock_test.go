package simulator_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// soldOutIn lists the locations in which the type of a server is shown as unavailable. All replies must agree on them.
func (w *world) soldOutIn(serverID int64) (names []string) {
	w.t.Helper()
	server, _, err := w.api.Server.GetByID(w.t.Context(), serverID)
	require.NoError(w.t, err)
	listed, _, err := w.api.ServerType.GetByName(w.t.Context(), server.ServerType.Name)
	require.NoError(w.t, err)
	read, _, err := w.api.ServerType.GetByID(w.t.Context(), server.ServerType.ID)
	require.NoError(w.t, err)
	require.Equal(w.t, []*hcloud.ServerType{read, read}, []*hcloud.ServerType{listed, server.ServerType})

	for _, l := range read.Locations {
		if !l.Available {
			names = append(names, l.Location.Name)
		}
	}
	return names
}

func TestASoldOutTypeSaysSoInEveryReply(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	_, server := w.create("server", newServer+`"location":"fsn1"}`)
	w.SellOut("cx23", "fsn1")
	require.NoError(t, w.LoadScene([]byte(`{"soldOut": [{"serverType": "cx23", "location": "hel1"}]}`)))
	assert.Equal(t, []string{"fsn1", "hel1"}, w.soldOutIn(server))
	assert.Empty(t, w.soldOutIn(w.addNode("of-another-type")))

	saved := w.snapshot()
	w.Restock("cx23", "fsn1")
	assert.Equal(t, []string{"hel1"}, w.soldOutIn(server))
	require.NoError(t, w.Restore([]byte(saved)))
	assert.Equal(t, []string{"fsn1", "hel1"}, w.soldOutIn(server))
}

func TestASoldOutTypeCannotBeOrderedInThatLocation(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	node := fmt.Sprint("/servers/", w.addNode("node"))
	require.Empty(t, w.post(node+"/actions/poweroff", ""))
	w.SellOut("cx23", "fsn1")

	assert.Equal(t, "resource_unavailable", w.post("/servers", newServer+`"location":"fsn1"}`))
	assert.Equal(t, "resource_unavailable", w.post(node+"/actions/change_type", `{"server_type":"cx23"}`))
	assert.Equal(t, http.StatusPreconditionFailed, w.send(simulator.Token, http.MethodPost, "/servers", newServer+`"location":"fsn1"}`).Code)
	assert.Empty(t, w.post("/servers", newServer+`"location":"nbg1"}`))

	w.Restock("cx23", "fsn1")
	assert.Empty(t, w.post(node+"/actions/change_type", `{"server_type":"cx23"}`))
}

func TestOnlyAKnownTypeInAKnownLocationCanSellOut(t *testing.T) {
	cloud := simulator.New(simulator.Options{})
	for entry, want := range map[string]string{
		`{"serverType": "cx24", "location": "fsn1"}`: `soldOut[0].serverType: "cx24" is not a server type`,
		`{"serverType": "cx23"}`:                     `soldOut[0].location: "" is not a location`,
	} {
		assert.ErrorContains(t, cloud.LoadScene([]byte(`{"soldOut": [`+entry+`]}`)), want)
	}
	assert.Panics(t, func() { cloud.SellOut("cx23", "fsn2") })
	assert.Panics(t, func() { cloud.Restock("cx24", "fsn1") })
}
