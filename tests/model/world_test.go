package model_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

const (
	zoneName        = "example.com"
	defaultLocation = "fsn1"
	// healthTimeout can be short, since a sound target is healthy at once.
	healthTimeout = "2s"
)

// A component is what differs between a single load balancer, which is the world itself, and a pool.
type component interface {
	declare()
	run(command, fault) outcome
	allowances(command) []allowance
	settle()
}

// A world is one project, one stack, and what the model expects of them.
type world struct {
	component component

	t       *testing.T
	random  *rand.Rand
	tally   *tally
	history []string
	warned  []string // The warnings that the history has already.

	cloud       *simulator.Cloud
	saboteur    *saboteur
	actionTime  time.Duration
	stack       *sandbox.Stack
	subnets     []subnet
	nodes       []int64
	sick        bool // No node is healthy.
	certificate int64
	serial      int
	remedyDepth int // A remedy may take a run, which may need a remedy.

	// strangerIDs are the load balancers of other owners, and strangers describes all that must not change.
	strangerIDs []int64
	strangers   string
	// strangersRecords are the record sets that a stranger has made and the stack has not taken, with their values.
	strangersRecords harm.Parts

	edits    []edit // Those that this life draws from.
	declared declaration
	program  sandbox.Program
	inputs   map[string]any // As last written to the program.
	// settled is the declaration that the cloud last equalled, or nil, and settledID the load balancer then.
	settled   *declaration
	settledID int64
	earlier   *declaration // The one that was settled before.
	unsettled
	// handSet has the settings that may still hold a value set by hand, which ignoreChanges makes last.
	handSet     map[string]bool
	oftenByHand bool

	// adoptedID is zero if the component made its first load balancer itself.
	adoptedID int64
	adopting  bool
	adoptFrom string
	// adoptee has the parts that it came with.
	adoptee harm.Parts
	// adoptedPublic is true if its target is reached publicly, and leftAdoptedRoute once a declaration has said otherwise.
	adoptedPublic, leftAdoptedRoute bool
	// lost is true once a second stack has adopted the load balancer.
	lost bool
	// handedOver is true if the cloud controller owns services and targets. It last served servedID.
	handedOver bool
	servedID   int64
	// addresses and locations are those that the load balancer may have had since it last converged.
	addresses, locations []string
}

// unsettled is what has happened since the cloud last equalled the declaration.
type unsettled struct {
	refreshOwed string // The reason, if the next `up` may need --refresh.
	unfinished  bool   // A run has failed, or was stopped.
	mayMove     bool   // The address may have been chosen anew.
	// tried are the declarations that have been run. An empty one stands for a destroy.
	tried      []declaration
	byHand     harm.Settings
	unrecorded harm.Parts
	removed    []harm.Part
	// mayHaveDroppedParts is true if the state may have let go of a service, target or pointer that is still there.
	mayHaveDroppedParts bool
	// options are the resource options that the state may hold. It surely holds the settled one for kept.
	options []string
	kept    harm.Parts
}

type subnet struct {
	network     int64
	networkName string
	cidr        netip.Prefix
}

// newWorld returns a project that has nothing of the stack's yet.
func newWorld(t *testing.T, random *rand.Rand, readings simulator.Options, seen *tally) *world {
	w := &world{t: t, random: random, tally: seen, cloud: simulator.New(readings), actionTime: readings.ActionTime}
	w.component = w
	w.cloud.SetActionTime(0) // Only the stack's actions take time.
	w.saboteur = startSaboteur(t, w.cloud, readings.HopefulHealth)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("to repeat: -run '%s$' -seed %d -sequences %d -steps %d -pools %d -pool-steps %d -fleets %d -groups %d -group-steps %d\n%s",
				t.Name(), *firstSeed, *sequences, *steps, *pools, *poolSteps, *fleets, *groups, *groupSteps,
				strings.Join(w.history, "\n"))
		}
	})
	w.noteReadings(readings)

	for i, cidrs := range [][]string{{"10.0.1.0/24", "10.0.2.0/24"}, {"10.1.1.0/24", "10.1.3.0/25"}} {
		network := simulator.Network{Name: w.uniqueName("network"), IPRange: fmt.Sprintf("10.%d.0.0/16", i)}
		for _, cidr := range cidrs {
			network.Subnets = append(network.Subnets, simulator.Subnet{IPRange: cidr})
		}
		id := w.cloud.AddNetwork(network)
		for _, cidr := range cidrs {
			w.subnets = append(w.subnets, subnet{id, network.Name, netip.MustParsePrefix(cidr)})
		}
	}
	for range 4 {
		w.addNode()
	}
	w.saboteur.setHealth(w.addServer(map[string]string{"pool": "sick"}), "unhealthy")
	w.cloud.AddZone(zoneName)
	w.cloud.AddDedicatedServer(dedicatedServer)
	w.certificate = w.cloud.AddCertificate("uploaded")
	stranger := w.cloud.AddLoadBalancer(simulator.LoadBalancer{
		Name: "stranger", Network: w.subnets[0].network, IP: "10.0.1.253", Labels: map[string]string{"cluster": "prod", "role": "control-plane"},
	})
	w.strangerIDs = []int64{stranger}
	w.strangers, w.locations = w.describeStrangers(), []string{defaultLocation}
	w.stack = w.newStack()

	w.declared = declaration{subnet: &w.subnets[0], services: map[int]service{}}
	w.strangersRecords, w.handSet = harm.Parts{}, map[string]bool{}
	return w
}

// drawBeginning picks how a single load balancer comes to be.
func (w *world) drawBeginning() {
	switch pick(w, "adopted", "adopted", "handed over", "", "", "") {
	case "adopted":
		w.addAdoptee()
	case "handed over":
		w.handOver()
	}
	if w.edits = edits; w.chance(3) {
		w.dwellOnNames()
	} else if w.chance(3) {
		w.dwellOnSettings()
	}
	if w.chance(4) {
		editGate(w, &w.declared)
	}
	w.declared.role, w.declared.networkBy = pick(w, "", "", "", combined), pick(w, "", "", byName, byID)
}

func (w *world) newStack() *sandbox.Stack {
	stack, err := sandbox.New(w.t.TempDir(), sandbox.Options{Bin: checkout + "/bin", Env: sandbox.Project(w.saboteur.endpoint, simulator.Token)})
	require.NoError(w.t, err)
	require.NoError(w.t, stack.UseKeyService())
	stack.Setenv("HCLOUDX_HEALTH_TIMEOUT", healthTimeout)
	stack.Setenv("HCLOUDX_HEALTH_PERIOD", healthPeriod)
	w.t.Cleanup(stack.Close)
	return stack
}

func (w *world) addNode() {
	w.nodes = append(w.nodes, w.addServer(map[string]string{"cluster": "prod", "role": "control-plane", "pool": pick(w, "a", "b")}))
}

// addServer puts it in both networks, so that any subnet reaches it. It is in those of [world.nodeSubnets].
func (w *world) addServer(labels map[string]string) int64 {
	id := w.cloud.AddServer(simulator.Server{Name: w.uniqueName("node"), Network: w.subnets[0].network, Labels: labels})
	second := hcloud.ServerAttachToNetworkOpts{Network: &hcloud.Network{ID: w.subnets[3].network}, IP: net.ParseIP(hostOf(&w.subnets[3], 1+w.serial))}
	w.must(w.cloud.Client().Server.AttachToNetwork(w.t.Context(), &hcloud.Server{ID: id}, second))
	return id
}

// ours returns the stack's load balancers: those that are no strangers.
func (w *world) ours() []schema.LoadBalancer {
	return slices.DeleteFunc(w.cloud.LoadBalancers(), func(lb schema.LoadBalancer) bool { return slices.Contains(w.strangerIDs, lb.ID) })
}

// own returns the load balancer of a stack that is not a pool.
func (w *world) own() (schema.LoadBalancer, bool) {
	all := w.ours()
	require.LessOrEqual(w.t, len(all), 1, "a load balancer was left behind")
	if len(all) == 0 {
		return schema.LoadBalancer{}, false
	}
	return all[0], true
}

func (w *world) subnetOf(ip string) *subnet {
	return &w.subnets[slices.IndexFunc(w.subnets, func(s subnet) bool { return s.cidr.Contains(netip.MustParseAddr(ip)) })]
}

// heldByStranger reports whether anything but the component's load balancer has an address.
func (w *world) heldByStranger(network int64, ip string) bool {
	members, err := w.cloud.Client().Network.AllMembers(w.t.Context(), &hcloud.Network{ID: network})
	require.NoError(w.t, err)
	return slices.ContainsFunc(members, func(m *hcloud.NetworkMember) bool {
		return m.IP.String() == ip && (m.Type == hcloud.NetworkMemberTypeServer || slices.Contains(w.strangerIDs, m.ID))
	})
}

func (w *world) must(_ *hcloud.Action, _ *hcloud.Response, err error) {
	w.t.Helper()
	require.NoError(w.t, err)
}

func (w *world) uniqueName(prefix string) string {
	w.serial++
	return fmt.Sprint(prefix, "-", w.serial)
}

// chance is true one time in n.
func (w *world) chance(n int) bool { return w.random.IntN(n) == 0 }

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func pickOther[T comparable](w *world, current T, choices ...T) T {
	return pick(w, slices.DeleteFunc(slices.Clone(choices), func(choice T) bool { return choice == current })...)
}

// someOf returns a few of choices, in any order.
func someOf[T any](w *world, choices ...T) []T {
	chosen := slices.DeleteFunc(slices.Clone(choices), func(T) bool { return w.chance(2) })
	w.random.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	return chosen
}
