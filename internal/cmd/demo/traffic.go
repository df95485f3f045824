package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
)

const (
	probeInterval = 100 * time.Millisecond
	patience      = time.Minute
	requestCount  = 6
	lostServer    = "cp-2"
)

func (d *demo) visit(ctx context.Context) error {
	d.printf("  Each server answers with its name. Health checks run every %s here, so that you need not wait.\n\n", probeInterval)
	if err := d.awaitHealth(ctx, ""); err != nil {
		return err
	}
	return d.sendRequests(ctx)
}

func (d *demo) loseServer(ctx context.Context) error {
	servers := d.cloud.Client().Server
	server, _, err := servers.GetByName(ctx, lostServer)
	if err != nil {
		return err
	}
	if _, _, err := servers.Poweroff(ctx, server); err != nil {
		return err
	}
	d.printf("  %s is off. Once its health check has failed, the others take its share.\n\n", lostServer)
	if err := d.awaitHealth(ctx, lostServer); err != nil {
		return err
	}
	return d.sendRequests(ctx)
}

// awaitHealth waits until the load balancer finds the server that is off, if any, unhealthy and the others healthy.
func (d *demo) awaitHealth(ctx context.Context, off string) error {
	want := map[string]string{}
	for _, server := range d.cloud.Servers() {
		want[server.Name] = string(hcloud.LoadBalancerTargetHealthStatusStatusHealthy)
	}
	if off != "" {
		want[off] = string(hcloud.LoadBalancerTargetHealthStatusStatusUnhealthy)
	}

	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	health := d.health()
	for ; !maps.Equal(health, want); health = d.health() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("the servers' health is %v, and should be %v: %w", health, want, ctx.Err())
		case <-time.After(probeInterval):
		}
	}
	for _, name := range slices.Sorted(maps.Keys(health)) {
		d.printf("  %s is %s\n", name, health[name])
	}
	return nil
}

// health returns what the load balancer says of each server, by name.
func (d *demo) health() map[string]string {
	health, names := map[string]string{}, map[int64]string{}
	for _, server := range d.cloud.Servers() {
		names[server.ID] = server.Name
	}
	for _, lb := range d.cloud.LoadBalancers() {
		if lb.ID == d.loadBalancerID {
			for _, target := range lb.Targets {
				health[names[target.Server.ID]] = target.HealthStatus[0].Status
			}
		}
	}
	return health
}

func (d *demo) sendRequests(ctx context.Context) error {
	client := &http.Client{Timeout: patience, Transport: &http.Transport{
		DialContext:       d.cloud.DialContext,
		DisableKeepAlives: true,                                  // A TCP service picks a server for each connection.
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true}, // Nobody vouches for the simulator's built-in backend.
	}}
	d.printf("\n")
	for range requestCount {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.endpoint, nil)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if err != nil {
			return err
		}
		d.printf("  GET %s  %s from %s\n", d.endpoint, response.Status, strings.TrimSpace(string(body)))
	}
	return nil
}
