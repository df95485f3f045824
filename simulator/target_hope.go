package simulator

import (
	"net/netip"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator/internal/traffic"
)

// This file applies [Options.HopefulHealth] to the targets that are not really probed: servers without backends,
// and dedicated servers. Package traffic applies it to the others.

// A checkedTarget is one server or dedicated address behind one service.
type checkedTarget struct {
	loadBalancer int64
	listenPort   int
	server       int64
	ip           netip.Addr
}

// hopes say until when each target is reported as healthy, whatever its real state.
type hopes map[checkedTarget]time.Time

// noteNewTargets gives each new target as long as its check would need to fail, and forgets those that are gone.
func (c *Cloud) noteNewTargets(now time.Time) {
	if !c.readings.hopefulHealth {
		return
	}
	current := hopes{}
	for _, lb := range c.project.LoadBalancers {
		targets := c.project.resolveTargets(lb)
		for _, s := range lb.Services {
			timeToFail := time.Duration(s.HealthCheck.Retries) * c.traffic.Interval(seconds(s.HealthCheck.Interval))
			for _, key := range checkedTargets(lb.ID, s.ListenPort, targets) {
				if until, known := c.hopes[key]; known {
					current[key] = until
				} else {
					current[key] = now.Add(timeToFail)
				}
			}
		}
	}
	c.hopes = current
}

func checkedTargets(loadBalancer int64, listenPort int, targets []resolvedTarget) (keys []checkedTarget) {
	for _, t := range targets {
		if t.IP.IsValid() {
			keys = append(keys, checkedTarget{loadBalancer: loadBalancer, listenPort: listenPort, ip: t.IP})
		}
		for _, s := range t.servers {
			keys = append(keys, checkedTarget{loadBalancer: loadBalancer, listenPort: listenPort, server: s.ID})
		}
	}
	return keys
}

// reported returns what the API says of a target whose real state is actual.
func (c *Cloud) reported(key checkedTarget, actual traffic.Health) traffic.Health {
	// A target is unknown here only in the reply to the request that has added it.
	if until, known := c.hopes[key]; c.readings.hopefulHealth && (!known || time.Now().Before(until)) {
		return healthy
	}
	return actual
}
