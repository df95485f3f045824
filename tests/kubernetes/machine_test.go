//go:build kubernetes

package kubernetes

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// bootTime passes between the start of a server and that of its boot script.
const bootTime = 2 * time.Second

// The two ways in which a machine stops.
var (
	errShutDown = errors.New("shut down")
	errPowerCut = errors.New("powered off")
)

// cheapStart halves the work of starting a kube-apiserver. It keeps the API groups that the server itself reads.
var cheapStart = []string{
	"--watch-cache=false", "--enable-priority-and-fairness=false", "--profiling=false",
	"--runtime-config=api/all=false,api/v1=true," + strings.Join([]string{
		"admissionregistration", "apiextensions", "apiregistration", "certificates", "coordination", "discovery",
		"flowcontrol.apiserver", "networking", "node", "rbac.authorization", "resource", "scheduling", "storage",
	}, ".k8s.io/v1=true,") + ".k8s.io/v1=true",
}

// A node is a name with its loopback addresses. They pass from a server to its successor, as a pinned private IP would.
type node struct {
	name, apiAddress, peerURL string
	etcd                      etcdClient
}

// A machine is what runs on one simulated server: an etcd member, and a kube-apiserver that uses only that member.
type machine struct {
	node
	t           *testing.T
	credentials credentials
	nodes       []node // All of them, including its own.
	dataDir     string

	// founder is true for a node's first server, which forms the cluster. Every later one has to join it.
	founder bool
	// added is true once a later server has been added to etcd's members.
	added bool
	// serving is true from the moment when this boot's etcd is first healthy until the machine stops.
	serving atomic.Bool

	on        bool // As the simulator has it. A machine that has crashed is still on.
	cancel    context.CancelCauseFunc
	processes sync.WaitGroup
}

func (m *machine) start() {
	var ctx context.Context
	ctx, m.cancel = context.WithCancelCause(context.Background())
	m.processes.Go(func() { m.bootScript(ctx) })
}

// stop returns once the machine's processes have ended. It keeps the data folder.
func (m *machine) stop(how error) {
	m.cancel(how)
	m.processes.Wait()
	m.serving.Store(false)
}

func (m *machine) eraseDisk() {
	if err := os.RemoveAll(m.dataDir); err != nil {
		m.t.Error(err)
	}
}

// bootScript does what the user data of a control plane does. It gives up only when the machine stops.
func (m *machine) bootScript(ctx context.Context) {
	if !sleep(ctx, bootTime) {
		return
	}
	if !m.founder && !m.added {
		if m.added = m.retry(ctx, "join etcd", m.replacePredecessor); !m.added {
			return
		}
	}
	m.processes.Go(func() { m.keepRunning(ctx, "etcd", m.etcdFlags()) })
	if !m.retry(ctx, "see etcd healthy", m.etcd.health) {
		return
	}
	m.serving.Store(true)
	m.t.Logf("%s has a healthy etcd", m.name)
	m.keepRunning(ctx, "kube-apiserver", append(m.credentials.serverFlags(m.apiAddress, m.etcd.url), cheapStart...))
}

// replacePredecessor changes etcd's membership through any other node that will do it.
func (m *machine) replacePredecessor(ctx context.Context) (failures error) {
	for _, peer := range m.nodes {
		if peer.name == m.name {
			continue
		}
		err := peer.etcd.replaceMember(ctx, m.peerURL)
		if err == nil {
			return nil
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// etcdFlags serve for a restart too, since etcd ignores the --initial flags once its data folder is filled.
func (m *machine) etcdFlags() []string {
	var peers []string
	for _, n := range m.nodes {
		peers = append(peers, n.name+"="+n.peerURL)
	}
	state := "existing"
	if m.founder {
		state = "new"
	}
	return []string{
		"--name=" + m.name, "--data-dir=" + m.dataDir,
		"--listen-client-urls=" + m.etcd.url, "--advertise-client-urls=" + m.etcd.url,
		"--listen-peer-urls=" + m.peerURL, "--initial-advertise-peer-urls=" + m.peerURL,
		"--initial-cluster=" + strings.Join(peers, ","), "--initial-cluster-state=" + state,
	}
}

// keepRunning restarts a program that ends, as the kubelet would, until the machine stops.
func (m *machine) keepRunning(ctx context.Context, program string, args []string) {
	for {
		p, err := spawn(program, args)
		if err != nil {
			m.t.Error(err)
			return
		}
		select {
		case <-p.ended:
			m.t.Logf("%s: %s has ended by itself. %s", m.name, program, p.logTail())
		case <-ctx.Done():
			// An API server has nothing to hand over, and may take a minute to close its watches.
			if program == "etcd" && errors.Is(context.Cause(ctx), errShutDown) {
				p.terminate()
			}
			p.stop()
		}
		if !sleep(ctx, time.Second) {
			return
		}
	}
}

// retry repeats a step until it succeeds. It returns false if the machine stops first.
func (m *machine) retry(ctx context.Context, goal string, step func(context.Context) error) bool {
	for {
		err := step(ctx)
		if err == nil {
			return true
		}
		if !sleep(ctx, pause) {
			m.t.Logf("%s stopped before it could %s: %v", m.name, goal, err)
			return false
		}
	}
}

// sleep returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
