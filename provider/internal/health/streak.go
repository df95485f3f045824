package health

import (
	"maps"
	"os"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Hetzner may report a new target as healthy before it has probed it, and goes on reporting a dead one as healthy until
// `retries` probes have failed. So health counts only when it has lasted for as long as the check needs to fail.

// periodVariable shortens that period for a simulator that probes more often than Hetzner does.
const periodVariable = "HCLOUDX_HEALTH_PERIOD"

// period returns how long a target must be reported healthy on a service before that is believed.
func period(service hcloud.LoadBalancerService, project *cloud.Project) time.Duration {
	full := timeToRecover(service) + service.HealthCheck.Timeout
	// A variable that was left set in a shell must not weaken a run against Hetzner.
	if shortened, err := time.ParseDuration(os.Getenv(periodVariable)); err == nil && project.OnLoopback() {
		return min(full, shortened)
	}
	return full
}

// timeToRecover is the least time for which a target that fails a service's check is reported as unhealthy.
func timeToRecover(service hcloud.LoadBalancerService) time.Duration {
	return time.Duration(service.HealthCheck.Retries) * service.HealthCheck.Interval
}

// A probe is the health check of one server on one port.
type probe struct {
	server spec.Part
	port   int
}

// streaks has each probe that has been healthy in every reading since some moment, and when it will have lasted.
type streaks map[probe]time.Time

// continued returns the streaks that go on in a new reading of lb. If mayBegin is true, each other healthy probe begins one.
func (s streaks) continued(reading status, lb *hcloud.LoadBalancer, project *cloud.Project, mayBegin bool) streaks {
	next, now := streaks{}, time.Now()
	for _, port := range reading.Ports {
		service := cloud.ServiceOn(lb, port)
		for _, target := range reading.targets {
			key := probe{spec.TargetOf(target).Part(), port}
			switch lastsAt, ongoing := s[key]; {
			case service == nil || !passes(target, port):
			case ongoing:
				next[key] = lastsAt
			case mayBegin:
				next[key] = now.Add(period(*service, project))
			}
		}
	}
	return next
}

// lastedBy returns a reading without the health that will not have lasted by a given time.
func (s streaks) lastedBy(moment time.Time, reading status) status {
	lasting := status{Condition: reading.Condition}
	for _, target := range reading.targets {
		var believed []hcloud.LoadBalancerTargetHealthStatus
		for _, reported := range target.HealthStatus {
			lastsAt, ongoing := s[probe{spec.TargetOf(target).Part(), reported.ListenPort}]
			if ongoing && !lastsAt.After(moment) {
				believed = append(believed, reported)
			}
		}
		target.HealthStatus = believed
		lasting.targets = append(lasting.targets, target)
	}
	return lasting
}

// only returns a reading without the health that is in no streak, since it came after the time-out.
func (s streaks) only(reading status) status {
	const longerThanAnyPeriod = time.Hour
	return s.lastedBy(time.Now().Add(longerThanAnyPeriod), reading)
}

// meetAt returns the earliest time at which the streaks meet the reading's condition if none breaks, and false if they never do.
func (s streaks) meetAt(reading status) (time.Time, bool) {
	for _, moment := range slices.CompactFunc(slices.SortedFunc(maps.Values(s), time.Time.Compare), time.Time.Equal) {
		if s.lastedBy(moment, reading).met() {
			return moment, true
		}
	}
	return time.Time{}, false
}

// longestBlindSpot returns how long a wait may go without reading lb, and still see every break in a streak on some ports.
func longestBlindSpot(lb *hcloud.LoadBalancer, ports []int) time.Duration {
	shortestBreak := time.Minute
	for _, service := range lb.Services {
		if slices.Contains(ports, service.ListenPort) {
			shortestBreak = min(shortestBreak, timeToRecover(service))
		}
	}
	return shortestBreak * 2 / 3
}
