package simulator

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator/internal/traffic"
)

// The tokens accepted by default. Hetzner's provider insists on 64 characters.
const (
	Token         = "simulatorReadWrite0000000000000000000000000000000000000000000000"
	ReadOnlyToken = "simulatorReadOnly00000000000000000000000000000000000000000000000"
)

const (
	basePath                 = "/v1"
	defaultLoadBalancerQuota = 20
)

// Options configure a [Cloud]. The zero value is ready to use.
type Options struct {
	// ActionTime is how long an action stays running. With zero it is returned already finished.
	ActionTime time.Duration
	// Tokens replaces [Token] as the read-write tokens. [ReadOnlyToken] stays valid.
	Tokens []string
	// RateLimit is the number of requests an hour: 3600 if zero, unlimited if negative.
	RateLimit int
	// LoadBalancerQuota is the most load balancers the project may hold: 20 if zero.
	LoadBalancerQuota int
	// ProbeInterval shortens the interval of every health check, so that a server with a [Backend] turns healthy
	// or unhealthy sooner. With zero, each check keeps its own.
	ProbeInterval time.Duration
	// BootTime is how long the backends of a server stay silent after the API has created or started it.
	BootTime time.Duration

	// The rest choose a harsher reading where Hetzner's documents are silent. Hetzner's own tests allow each.

	// AddressFirst makes an attach check its ip before it notices that the load balancer is attached already.
	// A repeated attach is then refused with ip_not_available, not with load_balancer_already_attached.
	AddressFirst bool
	// SlowDeletion keeps a load balancer, with its name and addresses, until the action that deletes it ends.
	// It shows only while actions take time.
	SlowDeletion bool
	// TargetLock refuses add_target with locked while another add_target runs on the same load balancer.
	// It shows only while actions take time.
	TargetLock bool
	// NoProgress leaves an action's progress at 0 until it ends.
	NoProgress bool
	// HopefulHealth reports a new target, and every target of a new service, as healthy until its check has failed.
	// The target takes traffic meanwhile.
	HopefulHealth bool
}

// Cloud is one Hetzner Cloud project. It is an [http.Handler] that serves the API under /v1.
type Cloud struct {
	quota    int
	bootTime time.Duration
	readings readings
	server   *http.Server
	endpoint string
	traffic  *traffic.Network

	mu       sync.Mutex
	tokens   []string
	project  *project
	backends []backend
	hopes    hopes
	actions  actionLog
	bucket   bucket
	faults   faults
	requests []Request
}

// New returns an empty project that listens nowhere. If it gets backends, it needs [Cloud.Close] to end their probes.
func New(opts Options) *Cloud {
	tokens := slices.Clone(opts.Tokens)
	if len(tokens) == 0 {
		tokens = []string{Token}
	}
	c := &Cloud{
		tokens:   tokens,
		quota:    cmp.Or(opts.LoadBalancerQuota, defaultLoadBalancerQuota),
		bootTime: opts.BootTime,
		readings: readings{
			addressFirst: opts.AddressFirst, slowDeletion: opts.SlowDeletion, targetLock: opts.TargetLock,
			noProgress: opts.NoProgress, hopefulHealth: opts.HopefulHealth,
		},
		project: &project{lastID: idFloor},
		actions: actionLog{duration: opts.ActionTime},
		bucket:  newBucket(opts.RateLimit, time.Now()),
	}
	c.traffic = traffic.New(c.lookUp, traffic.Probing{LongestInterval: opts.ProbeInterval, Hopeful: opts.HopefulHealth})
	return c
}

// lockProject takes the lock and brings the project up to the present. Whatever reads the project starts here.
func (c *Cloud) lockProject() {
	c.mu.Lock()
	c.project.finishDeletions(time.Now())
}

// unlockProject lets traffic follow whatever has changed, and gives the lock back.
func (c *Cloud) unlockProject() {
	defer c.mu.Unlock()
	c.traffic.Update(c.topology())
	c.noteNewTargets(time.Now())
}

// Start returns an empty project that listens on a free loopback port. It panics if there is none.
func Start(opts Options) *Cloud {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(fmt.Sprintf("simulator: Start: %v", err))
	}
	c := New(opts)
	c.endpoint = "http://" + listener.Addr().String() + basePath
	c.server = &http.Server{Handler: c, ReadHeaderTimeout: time.Minute}
	go func() { _ = c.server.Serve(listener) }() // Ends with Close.
	return c
}

// Endpoint is the value for HCLOUD_ENDPOINT. It is empty unless the Cloud came from [Start].
func (c *Cloud) Endpoint() string { return c.endpoint }

// Close stops listening and probing, and drops open connections. The project can still be inspected.
func (c *Cloud) Close() {
	c.traffic.Close()
	if c.server != nil {
		_ = c.server.Close() // Nothing is left to do about a listener that will not close.
	}
}

// SetActionTime sets how long the actions that start from now on stay running.
func (c *Cloud) SetActionTime(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.actions.duration = d
}

// Client returns a client that stands for a person at Hetzner's console.
// It calls the Cloud in memory, and its requests are not logged, faulted or rate limited.
func (c *Cloud) Client() *hcloud.Client {
	return hcloud.NewClient(
		hcloud.WithEndpoint("http://127.0.0.1"+basePath),
		hcloud.WithToken(Token),
		hcloud.WithHTTPClient(&http.Client{Transport: console{c}}),
		hcloud.WithPollOpts(hcloud.PollOpts{BackoffFunc: hcloud.ConstantBackoff(5 * time.Millisecond)}),
	)
}

// console is a transport that skips the network and everything in front of the handlers.
type console struct{ cloud *Cloud }

func (t console) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	req, err := readRequest(r)
	if err != nil {
		return nil, err
	}
	w := httptest.NewRecorder()
	t.cloud.handle(req, Fault{}, true).write(w)
	response := w.Result()
	response.Request = r
	return response, nil
}
