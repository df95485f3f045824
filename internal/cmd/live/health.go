package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	healthy   = "healthy"
	unhealthy = "unhealthy"
	unknown   = "unknown"
)

// A timing is the schedule of a health check. Its times are in seconds.
type timing struct{ interval, timeout, retries int }

var (
	// quick probes as often as Hetzner allows.
	quick = timing{interval: 3, timeout: 2, retries: 2}
	// patient leaves the time to see a health that has been reset, before the probes restore it.
	patient = timing{interval: 3, timeout: 2, retries: 5}
	// slow reaches no verdict while a question is being asked.
	slow = timing{interval: 60, timeout: 2, retries: 5}
)

// check probes port 80. more are further members of the object.
func (t timing) check(protocol, more string) string {
	return fmt.Sprintf(`"health_check": {"protocol": %q, "port": 80, "interval": %d, "timeout": %d, "retries": %d%s}`,
		protocol, t.interval, t.timeout, t.retries, more)
}

// passing is a check that only the named node passes. A node that fails it still answers requests, so it shows
// whether a dead target is sent any.
func (t timing) passing(node string) string {
	return t.check("http", fmt.Sprintf(`, "http": {"domain": "live", "path": "/", "response": %q}`, node))
}

// period is how long a health must last before it is believed, since it may be reported before any probe.
func (p project) period(t timing) time.Duration {
	if p.probeInterval > 0 {
		return time.Duration(t.retries+1) * p.probeInterval
	}
	return time.Duration(t.retries*t.interval+t.timeout) * time.Second
}

// A probe is the check of one server, by its ID, behind one listen port.
type probe struct {
	server string
	port   int
}

// health is the status of each probe, at one moment.
type health map[probe]string

// statuses lists each status that occurs, once.
func (h health) statuses() string {
	return strings.Join(slices.Compact(slices.Sorted(maps.Values(h))), ", ")
}

func (h health) decided() bool {
	return len(h) > 0 && !slices.Contains(slices.Collect(maps.Values(h)), unknown)
}

// changesIn lists how later readings differ from h, such as "healthy turns unknown".
func (h health) changesIn(readings []health) (changes []string) {
	for _, reading := range readings {
		for key, was := range h {
			if is, listed := reading[key]; listed && is != was {
				changes = append(changes, was+" turns "+is)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(changes)))
}

func (a *asker) health() health {
	reading := health{}
	for _, entry := range a.loadBalancer().Targets {
		for _, target := range append(entry.Targets, entry) {
			for _, reported := range target.HealthStatus {
				if target.Server != nil {
					reading[probe{fmt.Sprint(target.Server.ID), reported.ListenPort}] = reported.Status
				}
			}
		}
	}
	return reading
}

// awaitHealth returns the first wanted reading that stays the same for the period of a check.
func (a *asker) awaitHealth(t timing, wanted func(health) bool) (last health) {
	ctx, cancel := context.WithTimeout(a.ctx, 2*time.Minute)
	defer cancel()
	for since := time.Now(); a.failure == nil; {
		asked := time.Now()
		switch reading := a.health(); {
		case !maps.Equal(reading, last):
			last, since = reading, time.Now()
		case wanted(reading) && asked.Sub(since) >= a.period(t):
			return reading
		}
		if err := sleep(ctx, a.pause); err != nil {
			a.note(fmt.Errorf("waiting for the targets, which are [%s]: %w", last.statuses(), err))
		}
	}
	return nil
}

// awaitStatuses waits until the probes have these statuses and no other. They are in alphabetical order.
func (a *asker) awaitStatuses(t timing, statuses ...string) health {
	return a.awaitHealth(t, func(h health) bool { return h.statuses() == strings.Join(statuses, ", ") })
}

// watch makes requests, and reads the health from before they are sent until they have reached the traffic.
// A health that lasts only a second would be over by the time that their actions have ended.
func (a *asker) watch(requests ...string) (readings []health) {
	done := make(chan error, 1)
	go func() {
		for _, request := range requests {
			if _, err := a.do(a.ctx, a.expand(request)); err != nil {
				done <- err
				return
			}
		}
		done <- sleep(a.ctx, a.settleTime)
	}()
	for {
		readings = append(readings, a.health())
		select {
		case err := <-done:
			a.note(err)
			return append(readings, a.health())
		case <-time.After(a.pause / 2):
		}
	}
}
