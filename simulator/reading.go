package simulator

import "time"

// readings are the harsher behaviours that [Options] can choose where Hetzner's documents are silent.
type readings struct {
	addressFirst, slowDeletion, targetLock, noProgress, hopefulHealth bool
}

// reportsFirst tells whether an attach reports the error although the load balancer is attached already.
func (r readings) reportsFirst(err error) bool {
	return r.addressFirst && err != nil && asRefusal(err).Code == "ip_not_available"
}

// beginDeletion removes a load balancer, or leaves that to finishDeletions if deletion is slow.
// A repeated request does not put the end off.
func (c *call) beginDeletion(lb *loadBalancer) {
	switch {
	case !c.cloud.readings.slowDeletion:
		c.removeLoadBalancer(lb)
	case lb.GoneAt.IsZero():
		lb.GoneAt = c.cloud.actions.latest().end
		cloud := c.cloud
		time.AfterFunc(time.Until(lb.GoneAt), func() { // Its traffic must end even if no request comes.
			cloud.lockProject()
			defer cloud.unlockProject()
		})
	}
}

// finishDeletions removes the load balancers whose slow deletion has ended.
func (p *project) finishDeletions(now time.Time) {
	ended := func(lb *loadBalancer) bool { return !lb.GoneAt.IsZero() && !now.Before(lb.GoneAt) }
	for _, lb := range filter(p.LoadBalancers, ended) {
		p.removeLoadBalancer(lb)
	}
}

func (c *call) checkTargetLock(lb *loadBalancer) error {
	if c.cloud.readings.targetLock && c.cloud.actions.isRunning("add_target", referTo(lb)) {
		return refuse("locked", "another target is being added to the load balancer")
	}
	return nil
}
