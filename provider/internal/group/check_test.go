package group_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloudtest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/group"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

type inputs = plantest.Inputs

const owner = "owner"

// A site is a load balancer on port 6443, and the state of a group behind it.
type site struct {
	*cloudtest.Cloud
	t       *testing.T
	lb      int64
	servers []int64
	state   stack.State
}

var groupURN = resource.NewURN("dev", "test", "", "hcloudx:index:NodeGroup", "nodes")

func properties(in inputs) property.Map {
	return resource.FromResourcePropertyMap(resource.NewPropertyMapFromMap(in))
}

// newSite has deployed the nodes a, b and c. They have the type cpx12, whose disk has 40 GB.
func newSite(t *testing.T) *site {
	c := cloudtest.New(t, simulator.Options{})
	s := &site{Cloud: c, t: t, lb: c.AddLoadBalancer(simulator.LoadBalancer{Name: "api", Network: c.Network})}
	c.AddServices(s.lb, 6443)
	s.servers = c.AddNodes("cp", "a", "b", "c")
	c.AddTargets(s.lb, s.servers...)
	for _, server := range c.Servers() {
		id := spec.FormatID(server.ID)
		outputs := properties(inputs{
			"name": server.Name, "serverType": "cpx12", "image": "debian-13", "location": "fsn1", "ipv4Address": "a",
			"ipv6Address": "b", "sshKeys": []string{"second", "first"},
			"networks": []inputs{{"networkId": c.Network, "ip": server.PrivateNet[0].IP}},
		})
		place := group.PlaceState{
			Owner: owner, Node: server.Name, ServerID: id, Machine: group.ServerOf(outputs).Machine().Value,
		}
		serverURN := child("hcloud:index/server:Server", server.Name)
		placeURN := child(group.PlaceToken, server.Name+"-place")
		s.state = append(s.state,
			stack.Resource{URN: serverURN, ID: id, Name: server.Name, Outputs: outputs},
			stack.Resource{URN: placeURN, Owner: owner, Outputs: input.Encode(place)},
		)
	}
	for _, name := range []string{"first", "second"} {
		key := "ssh-ed25519 " + base64.StdEncoding.EncodeToString([]byte(name))
		_, _, err := c.Client().SSHKey.Create(t.Context(), hcloud.SSHKeyCreateOpts{Name: name, PublicKey: key})
		require.NoError(t, err)
	}
	return s
}

func child(token, suffix string) resource.URN {
	return resource.CreateURN("nodes-"+suffix, token, groupURN, "", "")
}

// nodes returns a, b and c, with more inputs for a.
func nodes(a inputs, more ...inputs) []inputs {
	return append([]inputs{plantest.Merged(inputs{"name": "a"}, a), {"name": "b"}, {"name": "c"}}, more...)
}

func withNewNodes(count int) []inputs {
	all := nodes(nil)
	for i := range count {
		all = append(all, inputs{"name": fmt.Sprint("n-", i)})
	}
	return all
}

// preview plans the deployed group with some changes, and returns what it says.
func (s *site) preview(changes inputs) *input.Report {
	s.t.Helper()
	in := plantest.Merged(inputs{
		"nodes": nodes(nil), "loadBalancerIds": plantest.IDs(s.lb), "subnetId": fmt.Sprint(s.Network, "-10.0.1.0/24"),
		"serverType": "cpx12", "image": "debian-13", "location": "fsn1", "sshKeys": []string{"first", "second"},
	}, changes)
	args, report := spec.ParseGroup(properties(in))
	s.ClearRequests()
	roll := group.NewRoll(group.Request{
		Args: args, URNs: stack.Component{groupURN}, Owner: input.Of(owner), State: s.state, Preview: true,
		Shared: run.New(nil), Project: s.Open(), SourcesOf: func(string) []resource.URN { return nil },
	}, report)
	require.NoError(s.t, roll.Plan(s.t.Context(), report))
	assert.Empty(s.t, s.Writes())
	roll.Announce(report)
	return report
}

func TestWhatIsKnownToFailIsRefusedWithItsPathAndRemedy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.SellOut("cpx22", "fsn1")
	s.AddNodes("other", "stranger")
	elsewhere := s.AddNetwork(simulator.Network{
		Name: "other", IPRange: "10.9.0.0/16", Subnets: []simulator.Subnet{{IPRange: "10.9.1.0/24"}},
	})
	for want, changes := range map[string]inputs{
		"nodes: is required":                                    {"nodes": nil},
		"nodes[3].name: is required":                            {"nodes": nodes(nil, inputs{})},
		`nodes[3].name: "cp_1" is not a valid server name`:      {"nodes": nodes(nil, inputs{"name": "cp_1"})},
		`nodes[3].name: "B" is nodes[1].name too`:               {"nodes": nodes(nil, inputs{"name": " B "})},
		`nodes[3].name: server "stranger"`:                      {"nodes": nodes(nil, inputs{"name": "stranger"})},
		"nodes[0].type: there is no such input":                 {"nodes": nodes(inputs{"type": "cpx22"})},
		"loadBalancerIds: needs at least one ID":                {"loadBalancerIds": []string{}},
		"loadBalancerIds[0]: the project has no load balancer":  {"loadBalancerIds": []string{"7"}},
		"maxUnavailable: 0 is out of range":                     {"maxUnavailable": 0},
		`drainTime: "30" is not a positive duration`:            {"drainTime": "30"},
		"ports[0]: none of the load balancers serves port 80":   {"ports": []int{80}},
		"would have 26 targets, and its type lb11 allows 25":    {"nodes": withNewNodes(23)},
		"serverType: is required":                               {"serverType": ""},
		`serverType: Hetzner has no server type "cpx2"`:         {"serverType": "cpx2"},
		"serverType: cpx22 cannot be ordered in fsn1":           {"serverType": "CPX22"},
		"cannot resize the x86 server":                          {"serverType": "cax11"},
		`nodes[0].image: the project has no image "debain-13"`:  {"nodes": nodes(inputs{"image": "debain-13"})},
		`location: Hetzner has no location "fsn"`:               {"location": "fsn"},
		"location: ash is in the network zone us-east":          {"location": "ash"},
		"userData: has 32769 bytes":                             {"userData": strings.Repeat("x", 32769)},
		`sshKeys[0]: the project has no SSH key "third"`:        {"sshKeys": []string{"third"}},
		`firewallIds[0]: the project has no firewall "7"`:       {"firewallIds": []string{"7"}},
		"firewallIds: has 6 entries, and the limit is 5":        {"firewallIds": plantest.IDs(1, 2, 3, 4, 5, 6)},
		"Give the node a new generation too":                    {"placementGroupId": "7"},
		`labels["hcloudx/owner"]: the key "hcloudx/owner" is`:   {"labels": inputs{"hcloudx/owner": "x"}},
		`subnetId: "7" is a network's ID`:                       {"subnetId": "7"},
		"subnetId: the project has no subnet":                   {"subnetId": fmt.Sprint(s.Network, "-10.0.2.0/24")},
		"so it cannot reach the nodes. Use a subnet of network": {"subnetId": fmt.Sprint(elsewhere, "-10.9.1.0/24")},
		"publicIpv4: is false and there is no subnet":           {"subnetId": nil, "publicIpv4": false},
		`nodes[0].privateIp: 10.0.1.3 is held by server "b"`:    {"nodes": nodes(inputs{"privateIp": "10.0.1.3"})},
		"nodes[0].privateIp: 10.0.2.2 is not a host address":    {"nodes": nodes(inputs{"privateIp": "10.0.2.2"})},
		`timeout: is "0s", so the run would not wait`:           {"timeout": "0s", "userData": "v2"},
		"nodes: without b, c, port 6443":                        {"nodes": nodes(nil)[:1]},
	} {
		assert.ErrorContains(t, s.preview(changes).Err(), want)
	}
}

func TestAllProblemsAreReportedAtOnceAndEachOnce(t *testing.T) {
	t.Parallel()
	report := newSite(t).preview(inputs{"image": "debain-13", "location": "fsn", "drainTime": "soon"})
	assert.Len(t, report.Problems, 3, report.Err())
}

func TestAPlacementGroupWithNoRoomIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	opts := hcloud.PlacementGroupCreateOpts{Name: "spread", Type: hcloud.PlacementGroupTypeSpread}
	made, _, err := s.Client().PlacementGroup.Create(t.Context(), opts)
	require.NoError(t, err)
	in := inputs{"placementGroupId": made.PlacementGroup.ID, "userData": "v2"}

	assert.NoError(t, s.preview(plantest.Merged(in, inputs{"nodes": withNewNodes(7)})).Err())
	crowded := s.preview(plantest.Merged(in, inputs{"nodes": withNewNodes(8)}))
	assert.ErrorContains(t, crowded.Err(), "would have 11 servers")
}

func TestADiskCannotShrinkUnlessTheServerIsReplaced(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	a := &hcloud.Server{ID: s.servers[0]}
	_, _, err := s.Client().Server.Poweroff(t.Context(), a)
	require.NoError(t, err)
	larger := hcloud.ServerChangeTypeOpts{ServerType: &hcloud.ServerType{Name: "cpx32"}, UpgradeDisk: true}
	_, _, err = s.Client().Server.ChangeType(t.Context(), a, larger)
	require.NoError(t, err)

	smaller := inputs{"serverType": "cpx22"}
	assert.ErrorContains(t, s.preview(inputs{"nodes": nodes(smaller)}).Err(), `cannot shrink the 160 GB of server "a"`)
	assert.NoError(t, s.preview(inputs{"nodes": nodes(plantest.Merged(smaller, inputs{"generation": 1}))}).Err())
}

func TestAServerThatHetznerProtectsIsNotDrainedForADeletion(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	protect := hcloud.ServerChangeProtectionOpts{Delete: new(true), Rebuild: new(true)}
	_, _, err := s.Client().Server.ChangeProtection(t.Context(), &hcloud.Server{ID: s.servers[2]}, protect)
	require.NoError(t, err)

	for _, changes := range []inputs{{"userData": "v2"}, {"nodes": nodes(nil)[:2]}} {
		assert.ErrorContains(t, s.preview(changes).Err(), "hcloud server disable-protection")
	}
}

func TestOnlyAChangeThatMayDisturbAServerRollsIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.SellOut("cpx12", "nbg1")
	for want, all := range map[string][]inputs{
		"": {
			nil,
			{"labels": inputs{"team": "x"}, "backups": true, "keepDisk": true},
			{"publicIpv4": true, "firewallIds": []string{}},
			{"image": " Debian-13 ", "location": "FSN1", "sshKeys": []string{"second", "first", "first"}},
			{"nodes": []inputs{{"name": "C"}, {"name": "a", "privateIp": "10.0.1.2"}, {"name": "b"}}},
		},
		"rolls 1 of 3 nodes, 1 at a time: a (replaced).": {
			{"nodes": nodes(inputs{"generation": 1})},
			{"nodes": nodes(inputs{"userData": "\n"})},
			{"nodes": nodes(inputs{"sshKeys": []string{}})},
			{"nodes": nodes(inputs{"location": "hel1"})},
		},
		"rolls 1 of 3 nodes, 1 at a time: a (changed in place).": {
			{"nodes": nodes(inputs{"serverType": "cpx22"})},
			{"nodes": nodes(inputs{"privateIp": "10.0.1.9"})},
			{"nodes": nodes(inputs{"publicIpv6": false})},
		},
	} {
		for _, changes := range all {
			report := s.preview(changes)
			require.NoError(t, report.Err(), changes)
			assert.Equal(t, want, strings.Join(report.Notes, "\n"), changes)
		}
	}
}

func TestAChangeThatIsNotKnownYetOnlyWarnsOfTheLimits(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.SetHealth(s.servers[2], 0, "unhealthy", "")

	report := s.preview(inputs{"nodes": nodes(inputs{"userData": plantest.Unknown})})

	require.NoError(t, report.Err())
	require.Len(t, report.Warnings, 1)
	assert.Contains(t, report.Warnings[0], "If they change the servers, the run is refused")
}

func TestASecretScriptHidesNoWordOfAMessage(t *testing.T) {
	t.Parallel()
	script := plantest.Secret("install debain 13")
	scripted := inputs{"userData": script}
	report := newSite(t).preview(plantest.Merged(scripted, inputs{"image": "debain-13", "nodes": nodes(scripted)}))
	assert.ErrorContains(t, report.Err(), `no image "debain-13"`)
}
