package main

import (
	"io"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func choice(serverType, location string) func(string) string {
	return environment(map[string]string{serverTypeVariable: serverType, locationVariable: location})
}

func TestTheSiteFollowsFromTheTypeAndLocationAsTyped(t *testing.T) {
	t.Parallel()
	p, release := simulatedProject(simulator.Options{})
	defer release()
	for typed, want := range map[[2]string]site{
		{"", " "}:            {"cpx12", "hel1", "eu-central", "fsn1", "us-east"},
		{" CX23\n", "Fsn1 "}: {"cx23", "fsn1", "eu-central", "nbg1", "us-east"},
		{"cpx11", "ash"}:     {"cpx11", "ash", "us-east", "fsn1", "eu-central"},
	} {
		got, err := chooseSite(t.Context(), p.client, choice(typed[0], typed[1]))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestAnUnknownTypeAndLocationAreBothRefusedBeforeAnythingIsMade(t *testing.T) {
	t.Parallel()
	cloud, release := startSimulator(simulator.Options{})
	defer release()

	err := run(t.Context(), projectOf(cloud), choice("CPX13", "Helsinki"), checkout, io.Discard)

	require.ErrorContains(t, err, `HCLOUDX_LIVE_SERVER_TYPE: "CPX13" is not a server type.
Set HCLOUDX_LIVE_SERVER_TYPE to one of cpx11, `)
	require.ErrorContains(t, err, `HCLOUDX_LIVE_LOCATION: "Helsinki" is not a location.
Set HCLOUDX_LIVE_LOCATION to one of fsn1, nbg1, hel1, `)
	assert.Empty(t, cloud.Writes())
}

// The simulator sells every type everywhere, so this test has a catalog of its own.
func TestATypeThatIsNotOnSaleIsRefusedWithWhatIs(t *testing.T) {
	t.Parallel()
	fsn1, hel1, ash := &hcloud.Location{Name: "fsn1"}, &hcloud.Location{Name: "hel1"}, &hcloud.Location{Name: "ash"}
	offers := catalog{[]*hcloud.Location{fsn1, hel1, ash}, []*hcloud.ServerType{
		{Name: "cpx12", Locations: []hcloud.ServerTypeLocation{{Location: fsn1, Available: true}, {Location: hel1}}},
		{Name: "cpx22", Locations: []hcloud.ServerTypeLocation{{Location: hel1, Available: true}}},
		{Name: "cx23", Locations: []hcloud.ServerTypeLocation{{Location: fsn1}}},
	}}
	for typed, want := range map[[2]string]string{
		{"", ""}: `HCLOUDX_LIVE_SERVER_TYPE is not set, and its default "cpx12" is not on sale in hel1 ` +
			"(HCLOUDX_LIVE_LOCATION).\n" +
			"Set HCLOUDX_LIVE_SERVER_TYPE to one of cpx22, or set HCLOUDX_LIVE_LOCATION to one of fsn1",
		{"cpx22", "ash"}: `HCLOUDX_LIVE_SERVER_TYPE: "cpx22" is not on sale in ash (HCLOUDX_LIVE_LOCATION).` +
			"\nSet HCLOUDX_LIVE_LOCATION to one of hel1",
		{"cx23", "ash"}: `HCLOUDX_LIVE_SERVER_TYPE: "cx23" is not on sale in ash (HCLOUDX_LIVE_LOCATION).` +
			"\nChange both HCLOUDX_LIVE_SERVER_TYPE and HCLOUDX_LIVE_LOCATION, or try again later",
	} {
		_, err := offers.choose(
			setting{serverTypeVariable, typed[0], defaultServerType},
			setting{locationVariable, typed[1], defaultLocation},
		)
		assert.EqualError(t, err, want)
	}
}
