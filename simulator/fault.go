package simulator

import (
	"cmp"
	"fmt"
	"path"
)

// Fault disturbs the requests that match it. Requests that are turned away
// for their token or by the rate limit never reach a fault.
type Fault struct {
	// Method and Path select the requests; an empty one matches all. Path is a
	// [path.Match] pattern such as "/load_balancers/*/actions/attach_to_network".
	Method, Path string
	// Skip matching requests pass, then the fault strikes Times times:
	// once if Times is zero, and until ClearFaults if it is negative.
	Skip, Times int

	// Code refuses the request with this Hetzner error code and its status. Nothing changes.
	Code string
	// FailAction accepts the request, but its action ends in an error and has no effect.
	FailAction bool
	// LoseReply lets the request take effect, then drops the connection.
	LoseReply bool
	// StaleReads is how many reads of a load balancer still show its old
	// private_net after this attach or detach.
	StaleReads int
	// Before runs before the request is handled. After runs once it has taken
	// effect and is logged, before the reply. Both may call the Cloud.
	Before, After func()
}

// Inject arms a fault. A request is struck by at most one: the oldest that is due.
// It panics on a malformed Path.
func (c *Cloud) Inject(f Fault) {
	if _, err := path.Match(f.Path, ""); err != nil {
		panic(fmt.Sprintf("simulator: Inject: path %q: %v", f.Path, err))
	}
	f.Times = cmp.Or(f.Times, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults.armed = append(c.faults.armed, &f)
}

// ClearFaults disarms every fault and ends pending stale reads.
func (c *Cloud) ClearFaults() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults.armed = nil
	for _, lb := range c.project.LoadBalancers {
		lb.stale = staleView{}
	}
}

// FaultsStruck counts the requests that a fault has struck in the Cloud's whole life.
func (c *Cloud) FaultsStruck() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.faults.struck
}

type faults struct {
	armed  []*Fault // Skip and Times count down.
	struck int
}

// strike returns the fault that strikes the request, or the zero Fault, which does nothing.
func (fs *faults) strike(req Request) Fault {
	var due *Fault
	for _, f := range fs.armed {
		switch {
		case f.Times == 0 || !f.matches(req):
		case f.Skip > 0:
			f.Skip--
		case due == nil:
			due = f
		}
	}
	if due == nil {
		return Fault{}
	}
	due.Times--
	fs.struck++
	return *due
}

func (f *Fault) matches(req Request) bool {
	onPath, _ := path.Match(f.Path, req.Path) // Inject has checked the pattern.
	return (f.Method == "" || f.Method == req.Method) && (f.Path == "" || onPath)
}

// injected is the refusal of a [Fault.Code].
func injected(code string) error {
	const message = "fault injected by the simulator"
	if code == "invalid_input" {
		return invalid("request", message) // Hetzner's provider expects details with this code.
	}
	return refuse(code, message)
}

// staleView is what reads of a load balancer show while they lag behind an attach or detach.
type staleView struct {
	reads      int
	attachment *attachment
}

// lagBehind starts the stale reads, if any, that the call's fault asks for. Call it before the change.
func (c *call) lagBehind(lb *loadBalancer) {
	lb.stale = staleView{reads: c.fault.StaleReads, attachment: lb.Attachment}
}

// readLoadBalancer renders a load balancer for a GET, which may be stale.
func readLoadBalancer(c *call, lb *loadBalancer) wireLoadBalancer {
	wire := c.cloud.renderLoadBalancer(lb)
	if lb.stale.reads > 0 && !c.fromConsole {
		lb.stale.reads--
		wire.PrivateNet = renderPrivateNet(lb.stale.attachment)
	}
	return wire
}
