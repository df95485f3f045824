package plan

import (
	"net"
	"net/netip"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestTheBusiestSubnetHasMoreTargetsThanAnyOther(t *testing.T) {
	subnet := func(cidr string) spec.Subnet { return spec.Subnet{NetworkID: 7, Range: netip.MustParsePrefix(cidr)} }
	first, second, third := subnet("10.0.1.0/24"), subnet("10.0.2.0/24"), subnet("10.0.3.0/24")
	in := func(network int64, addresses ...string) (servers []*hcloud.Server) {
		for _, address := range addresses {
			servers = append(servers, &hcloud.Server{
				PrivateNet: []hcloud.ServerPrivateNet{
					{Network: &hcloud.Network{ID: network}, IP: net.ParseIP(address)},
				},
			})
		}
		return servers
	}
	for name, tc := range map[string]struct {
		servers []*hcloud.Server
		want    spec.Subnet
	}{
		"no servers":             {nil, spec.Subnet{}},
		"one":                    {in(7, "10.0.1.1"), first},
		"a majority":             {in(7, "10.0.1.1", "10.0.2.1", "10.0.2.2", "10.0.3.1"), second},
		"a tie":                  {in(7, "10.0.1.1", "10.0.3.1"), spec.Subnet{}},
		"a tie for second place": {in(7, "10.0.1.1", "10.0.2.1", "10.0.3.1", "10.0.3.2"), third},
		"a server listed twice":  {in(7, "10.0.1.1", "10.0.1.1", "10.0.2.1"), spec.Subnet{}},
		"servers of other networks": {
			append(in(8, "10.0.1.1", "10.0.1.2"), in(7, "10.0.2.1")[0], &hcloud.Server{}), second,
		},
	} {
		assert.Equal(t, tc.want, busiestSubnet([]spec.Subnet{first, second, third}, tc.servers), name)
	}
}

func TestANetworkIsFoundByItsIDOrANameThatLeavesNoDoubt(t *testing.T) {
	networks := []*hcloud.Network{
		{ID: 1, Name: "Prod"}, {ID: 2, Name: "PROD"}, {ID: 3, Name: "Test"}, {ID: 4, Name: "1"}, {ID: 5, Name: "2026"},
	}
	for nameOrID, want := range map[string]*hcloud.Network{
		"1": networks[0], "PROD": networks[1], "test": networks[2], "2026": networks[4], "prod": nil, "6": nil,
	} {
		assert.Equal(t, want, FindNetwork(networks, nameOrID), nameOrID)
	}
}
