package model_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const zoneName = "example.com"

// A world is one project, one stack, and what the model expects of them.
type world struct {
	t       *testing.T
	random  *rand.Rand
	tally   *tally
	history []string

	cloud       *simulator.Cloud
	stack       *sandbox.Stack
	subnets     []subnet
	nodes       []int64
	certificate int64
	strangerID  int64
	serial      int

	declared declaration
	// adoptedID is zero if the component made its first load balancer itself.
	adoptedID int64
	adopting  bool
	// addresses and locations are those that the load balancer may have had since it last converged.
	addresses, locations []string
	strangers            string
}

type subnet struct {
	network int64
	cidr    netip.Prefix
}

func newWorld(t *testing.T, seed uint64, seen *tally) *world {
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), tally: seen, cloud: simulator.Start(simulator.Options{RateLimit: -1})}
	t.Cleanup(w.cloud.Close)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("to repeat: -seed %d -sequences 1 -steps %d\n%s", seed, *steps, strings.Join(w.history, "\n"))
		}
	})

	for i, cidrs := range [][]string{{"10.0.1.0/24", "10.0.2.0/24"}, {"10.1.1.0/24", "10.1.3.0/25"}} {
		network := simulator.Network{Name: w.uniqueName("network"), IPRange: fmt.Sprintf("10.%d.0.0/16", i)}
		for _, cidr := range cidrs {
			network.Subnets = append(network.Subnets, simulator.Subnet{IPRange: cidr})
		}
		id := w.cloud.AddNetwork(network)
		for _, cidr := range cidrs {
			w.subnets = append(w.subnets, subnet{id, netip.MustParsePrefix(cidr)})
		}
	}
	for range 4 {
		w.addNode()
	}
	w.cloud.AddZone(zoneName)
	w.cloud.AddDedicatedServer(dedicatedServer)
	w.certificate = w.cloud.AddCertificate("uploaded")
	w.strangerID = w.cloud.AddLoadBalancer(simulator.LoadBalancer{
		Name: "stranger", Network: w.subnets[0].network, IP: "10.0.1.253", Labels: map[string]string{"cluster": "prod", "role": "control-plane"},
	})
	w.strangers, w.locations = w.describeStrangers(), []string{"fsn1"}
	if seed%4 == 2 {
		w.addAdoptee()
	}

	var err error
	w.stack, err = sandbox.New(t.TempDir(), sandbox.Options{Bin: checkout + "/bin", Env: sandbox.Project(w.cloud.Endpoint(), simulator.Token)})
	require.NoError(t, err)
	t.Cleanup(w.stack.Close)
	w.declared = declaration{subnet: &w.subnets[0], services: map[int]service{}}
	return w
}

// addNode adds a server that is in both networks, so that any subnet reaches it.
func (w *world) addNode() {
	id := w.cloud.AddServer(simulator.Server{
		Name:    w.uniqueName("node"),
		Network: w.subnets[0].network,
		Labels:  map[string]string{"cluster": "prod", "role": "control-plane", "pool": pick(w, "a", "b")},
	})
	second := hcloud.ServerAttachToNetworkOpts{Network: &hcloud.Network{ID: w.subnets[2].network}}
	w.must(w.cloud.Client().Server.AttachToNetwork(w.t.Context(), &hcloud.Server{ID: id}, second))
	w.nodes = append(w.nodes, id)
}

// own returns the component's load balancer: the one that is not the stranger.
func (w *world) own() (schema.LoadBalancer, bool) {
	all := slices.DeleteFunc(w.cloud.LoadBalancers(), func(lb schema.LoadBalancer) bool { return lb.ID == w.strangerID })
	require.LessOrEqual(w.t, len(all), 1, "a load balancer was left behind")
	if len(all) == 0 {
		return schema.LoadBalancer{}, false
	}
	return all[0], true
}

// heldByStranger reports whether anything but the component's load balancer has an address.
func (w *world) heldByStranger(network int64, ip string) bool {
	members, err := w.cloud.Client().Network.AllMembers(w.t.Context(), &hcloud.Network{ID: network})
	require.NoError(w.t, err)
	return slices.ContainsFunc(members, func(m *hcloud.NetworkMember) bool {
		return m.IP.String() == ip && (m.Type == hcloud.NetworkMemberTypeServer || m.ID == w.strangerID)
	})
}

func (w *world) must(_ *hcloud.Action, _ *hcloud.Response, err error) {
	w.t.Helper()
	require.NoError(w.t, err)
}

func (w *world) note(format string, args ...any) {
	w.history = append(w.history, fmt.Sprintf(format, args...))
}

func (w *world) uniqueName(prefix string) string {
	w.serial++
	return fmt.Sprint(prefix, "-", w.serial)
}

// chance is true one time in n.
func (w *world) chance(n int) bool { return w.random.IntN(n) == 0 }

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

// someOf returns a few of choices, in any order.
func someOf[T any](w *world, choices ...T) []T {
	chosen := slices.DeleteFunc(slices.Clone(choices), func(T) bool { return w.chance(2) })
	w.random.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	return chosen
}
