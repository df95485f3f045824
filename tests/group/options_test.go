package group_test

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestEveryInputMayBeUnknownInAPreview(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 0)
	f.more = Resources{"upstream": Upstream}
	f.nodes = []Inputs{{"name": "cp-1", "privateIp": Late("10.0.1.11"), "inService": Late(true), "generation": Late(1)}, {"name": Late("cp-2")}}
	for name, value := range (Inputs{
		"serverType": "cx23", "image": "debian-13", "location": "fsn1", "userData": "v1", "subnetId": f.Cluster.SubnetID,
		"labels": Inputs{"cluster": ClusterName}, "publicIpv4": true, "publicIpv6": false, "keepDisk": true, "backups": true,
		"maxUnavailable": 1, "allowDowntime": false, "drainTime": "1s", "timeout": "1m", "ports": []int{6443},
	}) {
		f.group[name] = Late(value)
	}
	f.declare()

	preview := f.Preview()
	f.Up()

	assert.Len(t, preview.StepsOf(serverType), 2)
	assert.Len(t, preview.StepsOf("hcloudx:index:NodePlace"), 2)
	assert.Equal(t, []string{"cp-1 v1", "cp-2 v1"}, f.versions())
	f.AssertSettled()
}

func TestSecretInputsStaySecret(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.nodes[0] = Inputs{"name": sandbox.Secret("numbat"), "privateIp": sandbox.Secret("10.0.1.77")}
	secrets := []string{"numbat", "10.0.1.77", "quokka", "wombat"}
	for _, token := range secrets[2:] {
		f.edit(Inputs{"userData": sandbox.Secret("join node 1 of 3 with " + token)})

		up := f.Up(withPreview, "--diff")

		AssertNoneShown(t, "up", up.Output, secrets)
		AssertNoneShown(t, "the state", f.RawState(), secrets)
		assert.Equal(t, "join node 1 of 3 with "+token, f.Cluster.UserData(f.server("numbat").ID))
		f.awaitHealthy(3)
	}
	f.nodes = f.nodes[1:]
	AssertNoneShown(t, "the removal", f.up().Output, secrets)
}

func TestARunTakesTheStepsOfItsSavedPlan(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	for _, edit := range []func(){
		func() {},
		func() { f.nodes[0]["generation"], f.nodes[1]["serverType"] = 1, "cx33" },
		func() { f.nodes[2]["name"] = "cp-4" },
	} {
		edit()
		f.declare()
		plan := filepath.Join(t.TempDir(), "plan.json")
		f.Preview("--save-plan", plan)
		f.Up("--plan", plan)
		f.awaitHealthy(3)
	}
	assert.Equal(t, []string{"cp-1 v1", "cp-2 v1", "cp-4 v1"}, f.versions())
}

func TestProtectAndRetainOnDeleteKeepTheServersInService(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.options = Inputs{"protect": true}
	f.up()
	f.nodes = f.nodes[:2]
	f.edit(Inputs{"userData": "v2"})
	f.AssertRefused("is to be replaced, which the protect option forbids", `"cp-3" was removed, and the protect option`)

	f.nodes, f.group, f.options = Nodes("cp", 3), Inputs{}, nil
	f.up()
	f.nodes, f.options = f.nodes[:2], Inputs{"retainOnDelete": true}
	f.declare()
	f.AssertFailed(f.TryUp(), "the retainOnDelete option is new in this run")
	f.nodes = Nodes("cp", 3)
	f.up()
	assert.Empty(t, f.Cluster.WritesDuring(func() {
		f.nodes = f.nodes[:2]
		assert.Contains(t, WarningsOf(f.up()), "its server stays behind the load balancers")
		f.Declare(f.api)
		f.Up()
	}))
	assert.NotContains(t, f.server("cp-1").Labels, "hcloudx/owner")
	assert.Len(t, f.Cluster.LoadBalancer(APIName).Servers(), 3)
}

func TestARenamedGroupKeepsItsServersWithOrWithoutAnAlias(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)
	c := f.Cluster
	rename := func(name string, options Inputs) {
		f.DeclareAll(Resources{"api": c.Component(f.api), name: WithOptions(c.NodeGroup(Inputs{"nodes": f.nodes}), options)})
	}

	f.nodes[0]["generation"] = 1
	rename("masters", Inputs{"aliases": []string{"urn:pulumi:" + sandbox.StackName + "::" + sandbox.ProjectName + "::hcloudx:index:NodeGroup::nodes"}})
	assert.Equal(t, oneByOne[:1], f.drainsDuring(func() { f.Up() }))

	delete(f.nodes[0], "generation") // A takeover replaces nothing.
	rename("control-planes", nil)
	assert.Equal(t, slices.Repeat([]string{"PUT servers"}, 3), f.Change())
}

func TestAStackThatSkipsCheckpointsDeploysAndRolls(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.Setenv("PULUMI_SKIP_CHECKPOINTS", "true")
	f.more = Resources{"web": f.Cluster.Component(Inputs{"role": "ingress"})}
	f.up()
	f.Cluster.AwaitAnswers(apiURL, "cp-1", "cp-2", "cp-3")

	f.nodes[0]["generation"] = 1
	assert.Len(t, f.drainsDuring(func() { f.up() }), 1)
}

func TestIgnoredInputsRollNothing(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 1)
	f.options = Inputs{"ignoreChanges": []string{"userData", "image", "serverType", "publicIpv4", "subnetId", "nodes"}}
	f.nodes[0]["privateIp"] = "10.0.1.50"
	f.edit(Inputs{"userData": "v2", "image": "debian-12", "serverType": "cx33", "publicIpv4": false})

	assert.Empty(t, f.Change(`ignoreChanges: "nodes" cannot be ignored`))
}

func TestAGroupGoesWhereItsExplicitProviderDoes(t *testing.T) {
	t.Parallel()
	f, elsewhere := newFleet(t, 1), NewCluster(t)
	c, through := f.Cluster, Inputs{"providers": []string{"${hetzner}"}}
	s := elsewhere.NewStack()
	s.DeclareAll(Resources{
		"hetzner": c.ExplicitProvider(),
		"api":     WithOptions(c.Component(f.api), through),
		"nodes":   WithOptions(c.NodeGroup(Inputs{"nodes": f.nodes}), through),
	})

	up := s.Up(withPreview)
	assert.Equal(t, f.serverIDs(), c.LoadBalancer(APIName).Servers())
	s.AssertHidden(c.Token, up)
	s.Destroy()

	assert.Empty(t, f.serverIDs())
	assert.Empty(t, elsewhere.Requests())
}

func TestAChangeThatATransformMakesIsRolledToo(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	c := f.Cluster
	id := c.AddLoadBalancer(simulator.LoadBalancer{Name: APIName, Network: c.Network, IP: "10.0.1.254"})
	_, _, err := c.Client().LoadBalancer.AddService(t.Context(), &hcloud.LoadBalancer{ID: id}, Forwarding(6443, 6443))
	require.NoError(t, err)
	group := c.NodeGroup(Inputs{"nodes": f.nodes, "loadBalancerIds": IDTexts(id)})
	with := func(properties pulumi.Map) string {
		return f.TransformedResource(group, Transform{ChildType: serverType, Change: func(child *pulumi.ResourceTransformResult) {
			maps.Copy(child.Props, properties)
		}})
	}
	f.DeclareAll(Resources{})
	f.Up(with(nil))
	f.awaitHealthy(3)

	rescued := with(pulumi.Map{"rescue": pulumi.String("linux64")})
	assert.Contains(t, notesOf(f.Preview(rescued)), "rolls 3 of 3 nodes, 1 at a time: cp-1 (changed in place)")
	f.losingNothing(func() { assert.Equal(t, oneByOne, f.drainsDuring(func() { f.Up(rescued) })) })

	before := f.server("cp-2").ID
	f.nodes[1]["generation"] = 1
	assert.Equal(t, oneByOne[1:2], f.drainsDuring(func() { f.Up(with(pulumi.Map{"rescue": pulumi.String("linux64")})) }))
	assert.NotEqual(t, before, f.server("cp-2").ID, "a transform does not turn generation off")
}
