package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
)

// check probes port 80 as often as Hetzner allows. more are further members of the object.
func check(protocol, more string) string {
	return fmt.Sprintf(`"health_check": {"protocol": %q, "port": 80, "interval": 3, "timeout": 2, "retries": 2%s}`, protocol, more)
}

func addService(protocol, more string) string {
	return fmt.Sprintf(`add_service {"protocol": %q, "listen_port": 80, "destination_port": 80, %s}`, protocol, more)
}

// serve gives the load balancer port 80 and some targets, and waits until they are healthy.
func (a *asker) serve(targets ...string) {
	a.given(addService("tcp", `"proxyprotocol": false, `+check("tcp", "")))
	for _, target := range targets {
		a.given("add_target " + target)
	}
	a.awaitHealth(func(health []string) bool { return slices.Equal(health, []string{"healthy"}) })
}

// health lists each status that a target has, once.
func (a *asker) health() (all []string) {
	for _, entry := range a.loadBalancer().Targets {
		for _, target := range append(entry.Targets, entry) {
			all = append(all, slice.Map(target.HealthStatus, func(h schema.LoadBalancerTargetHealthStatus) string { return h.Status })...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func (a *asker) awaitHealth(reached func([]string) bool) string {
	ctx, cancel := context.WithTimeout(a.ctx, time.Minute)
	defer cancel()
	for a.failure == nil {
		if health := a.health(); reached(health) {
			return strings.Join(health, ", ")
		}
		a.note(sleep(ctx, a.pause))
	}
	return ""
}

// verdictOf returns what a health check makes of a sound server.
func (a *asker) verdictOf(service string) string {
	a.given(addService("tcp", service), "add_target "+serverTarget("$a", false))
	a.note(sleep(a.ctx, a.settleTime))
	return a.awaitHealth(func(health []string) bool { return len(health) == 1 && health[0] != "unknown" })
}

func (a *asker) address() string { return a.loadBalancer().PublicNet.IPv4.IP + ":80" }

// answerOn sends a request over an open connection, and returns the status and the body.
func answerOn(connection net.Conn) (string, error) {
	_ = connection.SetDeadline(time.Now().Add(5 * time.Second))
	if _, err := io.WriteString(connection, "GET / HTTP/1.1\r\nHost: live\r\n\r\n"); err != nil {
		return "", err
	}
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body)), err
}

// answers counts what some requests get, each on a new connection. A failure counts as the empty answer.
func (a *asker) answers(requests int) map[string]int {
	counts, address := map[string]int{}, a.address()
	for range requests {
		answer := ""
		if connection, err := a.dial(a.ctx, "tcp", address); err == nil {
			answer, _ = answerOn(connection)
			_ = connection.Close()
		}
		counts[answer]++
	}
	return counts
}

// connectionAfter says what a request does to a connection that is open.
func (a *asker) connectionAfter(request string) string {
	a.serve(serverTarget("$a", false))
	a.note(sleep(a.ctx, a.settleTime))
	connection, err := a.dial(a.ctx, "tcp", a.address())
	if a.note(err); err != nil {
		return ""
	}
	defer func() { _ = connection.Close() }()
	_, err = answerOn(connection)
	a.note(err)
	a.given(request)
	a.note(sleep(a.ctx, a.settleTime))
	_, err = answerOn(connection)
	return either(err == nil, "open connections go on", "open connections are cut")
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
