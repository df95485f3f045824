// Package visitor sends steady HTTP requests, to see what a change costs a load balancer's users.
//
// Requests go one after the other, each on a new connection. A busy machine sends fewer, and fails none.
package visitor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// Interval is the time from the start of one request to the next, and so the precision of [Report.Lost].
	Interval = 10 * time.Millisecond
	// patience only ends a request that hangs. It is far above any delay that a busy machine causes.
	patience = time.Minute
)

// A Dialer opens connections, as the simulator's DialContext does.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// A Visitor requests one URL until it is stopped.
type Visitor struct {
	stop func() Report
}

// Start returns once the first request has ended, so that a report begins before whatever the caller does next.
// The URL's host is an address or a name, which dial resolves. Certificates are not verified.
func Start(dial Dialer, url string) *Visitor {
	var report Report
	visit := func() {
		began := time.Now()
		server, err := get(dial, url)
		report.note(began, server, err)
	}
	visit()

	var running sync.WaitGroup
	stopped := make(chan struct{})
	running.Go(func() {
		for ticks := time.Tick(Interval); ; {
			select {
			case <-ticks:
				visit()
			case <-stopped:
				return
			}
		}
	})
	return &Visitor{stop: sync.OnceValue(func() Report {
		close(stopped)
		running.Wait()
		visit()
		return report
	})}
}

// Stop sends one last request, so that the report ends after whatever the caller has done. It may be called again.
func (v *Visitor) Stop() Report { return v.stop() }

// Await sends requests until each of the servers has answered, or any server if none is named.
// It gives up after a minute, or when ctx ends.
func Await(ctx context.Context, dial Dialer, url string, servers ...string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	silent := slices.Clone(servers)
	for ticks := time.Tick(Interval); ; {
		server, err := get(dial, url)
		if err == nil {
			if silent = slices.DeleteFunc(silent, func(name string) bool { return name == server }); len(silent) == 0 {
				return nil
			}
			err = fmt.Errorf("no answer from %s", strings.Join(silent, ", "))
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", url, errors.Join(ctx.Err(), err))
		}
	}
}

// get returns the body of an answer with status 200. The simulator's built-in backend puts its server's name there.
func get(dial Dialer, url string) (server string, err error) {
	client := http.Client{Timeout: patience, Transport: &http.Transport{
		DialContext: dial, DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
	}}
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	text := strings.TrimSpace(string(body))
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", response.Status, text)
	}
	return text, err
}
