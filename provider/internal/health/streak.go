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

// streaks has each probe that has been healthy without a break, and the time at which it will have been so for a whole
// period. From then on its health counts as proven.
type streaks map[probe]time.Time

// continued returns the streaks that are unbroken in a new reading of lb. If mayBegin is true, it also starts one for
// each probe that has just turned healthy.
func (s streaks) continued(reading status, lb *hcloud.LoadBalancer, project *cloud.Project, mayBegin bool) streaks {
	next, now := streaks{}, time.Now()
	for _, port := range reading.Ports {
		service := cloud.ServiceOn(lb, port)
		for _, target := range reading.targets {
			key := probe{spec.TargetOf(target).Part(), port}
			switch provenAt, ongoing := s[key]; {
			case service == nil || !isHealthy(target, port):
			case ongoing:
				next[key] = provenAt
			case mayBegin:
				next[key] = now.Add(period(*service, project))
			}
		}
	}
	return next
}

// provenBy returns a copy of reading in which a probe is healthy only if its streak reaches its period by moment.
func (s streaks) provenBy(moment time.Time, reading status) status {
	lasting := status{Condition: reading.Condition}
	for _, target := range reading.targets {
		var believed []hcloud.LoadBalancerTargetHealthStatus
		for _, reported := range target.HealthStatus {
			provenAt, ongoing := s[probe{spec.TargetOf(target).Part(), reported.ListenPort}]
			if ongoing && !provenAt.After(moment) {
				believed = append(believed, reported)
			}
		}
		target.HealthStatus = believed
		lasting.targets = append(lasting.targets, target)
	}
	return lasting
}

// inStreaks returns a copy of reading in which a probe is healthy only if it has a streak. That leaves out the probes
// that turned healthy after the time-out.
func (s streaks) inStreaks(reading status) status {
	const longerThanAnyPeriod = time.Hour
	return s.provenBy(time.Now().Add(longerThanAnyPeriod), reading)
}

// meetAt returns the earliest time at which the streaks meet the reading's condition if none breaks, and false if they
// never do.
func (s streaks) meetAt(reading status) (time.Time, bool) {
	for _, moment := range slices.CompactFunc(slices.SortedFunc(maps.Values(s), time.Time.Compare), time.Time.Equal) {
		if s.provenBy(moment, reading).met() {
			return moment, true
		}
	}
	return time.Time{}, false
}

// maxPollInterval returns how long a wait may go without reading lb, and still notice every break in a streak on the
// given ports.
func maxPollInterval(lb *hcloud.LoadBalancer, ports []int) time.Duration {
	shortestBreak := time.Minute
	for _, service := range lb.Services {
		if slices.Contains(ports, service.ListenPort) {
			shortestBreak = min(shortestBreak, timeToRecover(service))
		}
	}
	return shortestBreak * 2 / 3
}
