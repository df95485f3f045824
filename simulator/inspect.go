package simulator

import (
	"encoding/json"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// LoadBalancers returns every load balancer, ordered by ID, as a GET that is not stale would.
func (c *Cloud) LoadBalancers() []schema.LoadBalancer {
	return stage(c, "LoadBalancers", func(p *project) ([]schema.LoadBalancer, error) {
		return asReceived[schema.LoadBalancer](mapped(p.LoadBalancers, c.renderLoadBalancer))
	})
}

// Servers returns every server, ordered by ID, as a GET would.
func (c *Cloud) Servers() []schema.Server {
	return stage(c, "Servers", func(p *project) ([]schema.Server, error) {
		return asReceived[schema.Server](mapped(p.Servers, p.renderServer))
	})
}

// UserData returns what a server was created with, which the API never shows. It panics on an unknown ID.
func (c *Cloud) UserData(serverID int64) string {
	return stage(c, "UserData", func(p *project) (string, error) {
		s, err := p.Servers.find(serverID)
		return valueOf(s).UserData, err
	})
}

// HasBooted reports whether a server exists, and has been running for [Options.BootTime]. The API never shows that.
func (c *Cloud) HasBooted(serverID int64) bool {
	c.lockProject()
	defer c.mu.Unlock()
	s := c.project.Servers.get(serverID)
	return s != nil && s.Status == statusRunning && time.Since(s.startedAt) >= c.bootTime
}

// asReceived passes a list through JSON, so that the result is what a client sees and shares nothing with the project.
func asReceived[T any](wire any) (received []T, err error) {
	err = json.Unmarshal(mustMarshal(wire), &received)
	return received, err
}
