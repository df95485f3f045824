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

// Probing is how a [Network] runs its health checks.
type Probing struct {
	// LongestInterval shortens the interval of every check, unless it is zero.
	LongestInterval time.Duration
	// Hopeful makes a new target healthy, instead of unknown, until enough probes agree.
	Hopeful bool
}

// Interval returns the time between the probes of a check that asks for wanted.
func (n *Network) Interval(wanted time.Duration) time.Duration {
	if longest := n.probing.LongestInterval; longest > 0 {
		return min(wanted, longest)
	}
	return wanted
}

func (n *Network) initialHealth() Health {
	if n.probing.Hopeful {
		return Health{Status: healthy}
	}
	return Health{Status: unknown}
}

// Health returns the health of a target on one service.
func (n *Network) Health(balancer int64, listenPort uint16, target Target) Health {
	n.mu.Lock()
	defer n.mu.Unlock()
	if m := n.members[memberKey{balancer, listenPort, target}]; m != nil {
		return m.health
	}
	return n.initialHealth()
}

// keepProbing probes at once, and then at the interval of the service's check as it is at the time.
func (n *Network) keepProbing(ctx context.Context, m *member) {
	for {
		service, exists := n.current().Balancers[m.balancer].Services[m.listenPort]
		if !exists {
			return
		}
		next := time.After(n.Interval(service.Check.Interval))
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
