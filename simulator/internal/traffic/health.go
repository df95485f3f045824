package traffic

import (
	"context"
	"time"
)

const (
	unknown   = "unknown"
	healthy   = "healthy"
	unhealthy = "unhealthy"
)

// Health is what probes say about a target, in the words of Hetzner's API.
type Health struct {
	Status     string
	Detail     string // Why it is unhealthy.
	HTTPStatus int    // Set if that is the reason.
}

// Health returns the health of a target on one service. It is unknown until enough probes agree.
func (n *Network) Health(balancer int64, listenPort uint16, target Target) Health {
	n.mu.Lock()
	defer n.mu.Unlock()
	if m := n.members[memberKey{balancer, listenPort, target}]; m != nil {
		return m.health
	}
	return Health{Status: unknown}
}

// keepProbing probes at once, and then at the interval of the service's check as it is at the time.
func (n *Network) keepProbing(ctx context.Context, m *member) {
	for {
		service, exists := n.current().Balancers[m.balancer].Services[m.listenPort]
		if !exists {
			return
		}
		interval := service.Check.Interval
		if n.probeInterval > 0 {
			interval = min(interval, n.probeInterval)
		}
		next := time.After(interval)
		result := n.probe(ctx, m, service)

		n.mu.Lock()
		m.note(result, service.Check.Retries)
		n.mu.Unlock()

		select {
		case <-next:
		case <-ctx.Done():
			return
		}
	}
}

// note lets a probe's result stand once so many in a row have passed, or failed.
func (m *member) note(result Health, retries int) {
	if passed := result.Status == healthy; passed != m.passed {
		m.passed, m.streak = passed, 0
	}
	m.streak++
	if m.streak >= retries {
		m.health = result
	}
}
