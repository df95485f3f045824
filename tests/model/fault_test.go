package model_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// The kinds of fault, besides the error codes that are worth a retry.
const (
	forbidden    = "forbidden"
	failedAction = "failed action"
	lostReply    = "lost reply"
	staleRead    = "stale read"
	staleToken   = "stale token" // It strikes every request of the run.
	killed       = "kill"
	interrupted  = "Ctrl-C"
)

// The requests that a fault can be aimed at, besides the reads of one path.
const (
	anyWrite = "write"
	anyRead  = "read"
	// Most writes make something, so chance alone seldom hits the others.
	anyChange = "update or removal"
	anyAttach = "attach"
	anyTarget = "write to a target"
	anyRecord = "write to a record"
)

// A fault strikes some of the requests that it is aimed at, once skip of them have passed. The zero value never does.
type fault struct {
	kind, aim   string
	skip, times int
}

func (f fault) String() string {
	if f.kind == staleToken {
		return f.kind
	}
	return fmt.Sprintf("%s at %s %d, %d times", f.kind, f.aim, f.skip+1, f.times)
}

func (w *world) drawFault() fault {
	f := fault{aim: pick(w, anyWrite, anyWrite, anyWrite, anyChange, anyRead), skip: pick(w, 0, 0, 0, 0, 1, 1, 2, 3), times: 1}
	f.kind = pick(w, pick(w, "conflict", "locked", "rate_limit_exceeded"), "server_error", "unavailable", forbidden,
		failedAction, failedAction, lostReply, lostReply, staleRead, staleToken, killed, killed, killed, interrupted, interrupted, interrupted)
	switch f.kind {
	case staleRead:
		return fault{kind: staleRead, aim: anyAttach, times: 1}
	case staleToken:
		return fault{kind: staleToken}
	case failedAction, forbidden:
		f.aim = anyWrite
	case lostReply, killed, interrupted:
	default:
		f.times = pick(w, 1, 1, 2)
	}
	if f.aim == anyRead || f.aim == anyWrite && (len(w.ours()) == 0 || w.chance(8)) {
		f.skip = w.random.IntN(12)
	}
	if f.aim != anyRead && w.namesChange() && w.chance(2) { // Records come last, so chance alone seldom hits them.
		f.aim, f.skip = anyRecord, w.random.IntN(4)
	}
	return f
}

// drawFatalFault seldom misses and is seldom survived, which it takes for several runs in a row to fail.
func (w *world) drawFatalFault() fault {
	return fault{kind: pick(w, forbidden, failedAction, lostReply, staleToken, killed, interrupted), aim: anyWrite, skip: pick(w, 0, 0, 1), times: 1}
}

func (f fault) aimsAt(r *http.Request) bool {
	if r.Method == http.MethodGet {
		return f.aim == anyRead || f.aim == r.URL.Path
	}
	write := harm.Read(simulator.Request{Method: r.Method, Path: r.URL.Path}, false)
	return f.aim == anyWrite || f.aim == anyChange && write.Effect != harm.Makes || f.aim == anyAttach && write.Action == "attach_to_network" ||
		f.aim == anyRecord && write.Part.Kind == harm.Record || f.aim == anyTarget && write.Part.Kind == harm.Target
}

// A saboteur stands in front of the simulator and lets one request through at a time.
// So the log has the order in which writes took effect, and it is known which of them a fault struck.
type saboteur struct {
	cloud    *simulator.Cloud
	endpoint string
	hopeful  bool
	// sick are the servers that do not answer, whatever the API says of them.
	sick map[int64]bool
	// census describes the stack's NodeGroup. It is nil if there is none.
	census func() harm.Census

	mu      sync.Mutex
	fault   fault
	command *sandbox.Command
	damage  damage
	// lastHeard is when the run began, or sent its latest request.
	lastHeard time.Time
	// looksHealthyUntil has the services whose checks have not had the time to fail.
	looksHealthyUntil map[string]time.Time
}

// damage is what became of a run's requests.
type damage struct {
	writes  []harm.Write
	struck  string // The kind of fault, or nothing if none struck.
	firstAt int    // The number of writes that had been answered by then.
	hung    bool   // The run fell silent, and had to be stopped.
	// addresses has each load balancer that was there at a write. The log has no replies, so it lacks them.
	addresses map[int64][]string
}

func startSaboteur(t *testing.T, cloud *simulator.Cloud, hopeful bool) *saboteur {
	s := &saboteur{cloud: cloud, hopeful: hopeful, sick: map[int64]bool{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.endpoint = server.URL + "/v1"
	return s
}

// run runs a command under a fault.
func (s *saboteur) run(start func() (*sandbox.Command, error), f fault) (sandbox.Result, damage) {
	s.mu.Lock()
	command, err := start()
	s.fault, s.command, s.damage = f, command, damage{addresses: map[int64][]string{}}
	s.looksHealthyUntil, s.lastHeard = map[string]time.Time{}, time.Now()
	s.mu.Unlock()
	if err != nil {
		return sandbox.Result{Err: err}, damage{}
	}
	if s.census != nil {
		defer s.watch()()
	}
	result := command.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.cloud.ClearFaults()
	return result, s.damage
}

func (s *saboteur) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.damage.struck == killed {
		panic(http.ErrAbortHandler) // A request that was still waiting dies with its sender.
	}
	s.lastHeard = time.Now()
	if s.fault.kind == staleToken {
		r.Header.Set("Authorization", "Bearer revoked")
		s.damage.struck = staleToken
	}
	injected, due := s.due(r)
	if due {
		s.cloud.Inject(injected)
	}
	var before harm.Traffic
	var group harm.Census
	if r.Method != http.MethodGet {
		if s.census != nil {
			group = s.census()
		}
		before = s.traffic()
		for _, lb := range s.cloud.LoadBalancers() {
			s.damage.addresses[lb.ID] = addressesOf(lb)
		}
	}
	s.cloud.ClearRequests()
	defer func() { // A lost reply panics.
		for _, request := range s.cloud.Writes() {
			// A request without an action cannot have it fail.
			failed := injected.Code != "" || injected.FailAction && request.Status == http.StatusCreated
			write := harm.Read(request, failed)
			write.After, write.Group = s.traffic(), group
			s.noteStaleHealth(before, write)
			s.damage.writes = append(s.damage.writes, write)
		}
		if due && s.damage.struck == "" {
			s.damage.struck, s.damage.firstAt = s.fault.kind, len(s.damage.writes)
		}
	}()
	s.answer(w, r)
}

// isProbe recognises the update of no load balancer that tests the token. It would draw most faults in a first run.
func (s *saboteur) isProbe(r *http.Request) bool {
	id, isLoadBalancer := strings.CutPrefix(r.URL.Path, "/v1/load_balancers/")
	return r.Method == http.MethodPut && isLoadBalancer &&
		!slices.ContainsFunc(s.cloud.LoadBalancers(), func(lb schema.LoadBalancer) bool { return fmt.Sprint(lb.ID) == id })
}

// due counts a request, and returns what the simulator is to do if the fault strikes it.
func (s *saboteur) due(r *http.Request) (simulator.Fault, bool) {
	if s.fault.times == 0 || s.fault.kind == staleToken || !s.fault.aimsAt(r) || s.isProbe(r) {
		return simulator.Fault{}, false
	}
	if s.fault.skip > 0 {
		s.fault.skip--
		return simulator.Fault{}, false
	}
	s.fault.times--

	injected := simulator.Fault{Method: r.Method, Path: strings.TrimPrefix(r.URL.Path, "/v1")}
	switch s.fault.kind {
	case failedAction:
		injected.FailAction = true
	case lostReply:
		injected.LoseReply = true
	case staleRead:
		injected.StaleReads = 2
	case killed:
		injected.After = func() { _ = s.command.Kill() } // The run may be ending anyway.
	case interrupted:
		injected.After = func() {
			_ = s.command.Interrupt()
			time.Sleep(100 * time.Millisecond) // The plugins should hear of it before they get the reply.
		}
	default:
		injected.Code = s.fault.kind
	}
	return injected, true
}
