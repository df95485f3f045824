package simulator_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	privateIP = "10.0.1.1" // Of a site's load balancer.
	tcpOn80   = `{"protocol":"tcp","listen_port":80,"destination_port":80}`
	httpOn80  = `{"protocol":"http"}`

	// patience is only ever used up by a test that fails.
	patience = 30 * time.Second
	often    = 5 * time.Millisecond
)

// site is a world whose load balancer is attached, and has the nodes as private targets. It has no backend or service yet.
type site struct {
	*world
	nodes map[string]int64
}

func newSite(t *testing.T, nodes ...string) *site {
	t.Helper()
	return newSiteWith(t, simulator.Options{ProbeInterval: 4 * often}, nodes...)
}

func newSiteWith(t *testing.T, opts simulator.Options, nodes ...string) *site {
	t.Helper()
	s := &site{world: newWorld(t, opts), nodes: map[string]int64{}}
	for _, name := range nodes {
		s.nodes[name] = s.AddServer(simulator.Server{
			Name: name, Network: s.network.ID, Labels: map[string]string{"role": "node", "name": name},
		})
	}
	s.attach()
	s.act("add_target", privateNodes)
	return s
}

// builtIn puts the built-in backend on port 80 of every node.
func (s *site) builtIn() *site {
	s.AddBackend(simulator.Backend{Selector: "role=node", Port: 80})
	return s
}

// answerWith puts the handler on port 80 of every node.
func (s *site) answerWith(handler http.HandlerFunc) *site {
	server := httptest.NewServer(handler)
	s.t.Cleanup(server.Close)
	s.t.Cleanup(s.Close) // First, since the server waits for its connections.
	s.AddBackend(simulator.Backend{Selector: "role=node", Port: 80, Address: server.Listener.Addr().String()})
	return s
}

// acceptWith hands each connection to port 80 of every node to the function, probes included.
func (s *site) acceptWith(handle func(*net.TCPConn)) *site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			c, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer func() { _ = c.Close() }()
				handle(c.(*net.TCPConn))
			}()
		}
	}()
	s.AddBackend(simulator.Backend{Selector: "role=node", Port: 80, Address: listener.Addr().String()})
	return s
}

// serve adds a service, and waits until every node is healthy on it.
func (s *site) serve(service string, args ...any) *site {
	s.t.Helper()
	s.act("add_service", service, args...)
	for name := range s.nodes {
		s.await(name, "healthy")
	}
	return s
}

// health is a node's health on the newest service, such as "unhealthy unexpected_http_status 503".
func (s *site) health(node string) string {
	for _, target := range s.balancer().Targets {
		for _, server := range append(target.Targets, target) {
			if server.Server != nil && server.Server.ID == s.nodes[node] {
				return describeHealth(server.HealthStatus[len(server.HealthStatus)-1])
			}
		}
	}
	return "no target"
}

func describeHealth(h schema.LoadBalancerTargetHealthStatus) string {
	text := h.Status
	if h.Detail != nil {
		text += " " + *h.Detail
	}
	if h.HTTPStatusCode != nil {
		text += fmt.Sprint(" ", *h.HTTPStatusCode)
	}
	return text
}

func (s *site) await(node, health string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) { assert.Equal(t, health, s.health(node), node) }, patience, often)
}

func (s *site) power(node, action string) {
	s.t.Helper()
	require.Empty(s.t, s.try(http.MethodPost, fmt.Sprintf("/servers/%d/actions/%s", s.nodes[node], action), ""))
}

// browser opens a new connection for each request, and follows no redirect.
func (s *site) browser() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{DialContext: s.DialContext, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// visit returns the bodies of so many requests, sorted.
func (s *site) visit(url string, times int) []string {
	s.t.Helper()
	var bodies []string
	for range times {
		_, body := fetch(s.t, s.browser(), url)
		bodies = append(bodies, body)
	}
	slices.Sort(bodies)
	return bodies
}

func fetch(t *testing.T, client *http.Client, url string) (*http.Response, string) {
	t.Helper()
	response, err := client.Get(url)
	require.NoError(t, err)
	return response, readAll(t, response.Body)
}

func readAll(t *testing.T, from io.ReadCloser) string {
	t.Helper()
	defer func() { _ = from.Close() }()
	data, err := io.ReadAll(from)
	require.NoError(t, err)
	return strings.TrimSpace(string(data))
}

// dial connects to port 80.
func (s *site) dial(host string) net.Conn {
	s.t.Helper()
	c, err := s.DialContext(s.t.Context(), "tcp", net.JoinHostPort(host, "80"))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = c.Close() })
	require.NoError(s.t, c.SetDeadline(time.Now().Add(patience)))
	return c
}

// reach returns the address that accepted a connection to port 80.
func (s *site) reach(host string) (string, error) {
	c, err := s.DialContext(context.Background(), "tcp", net.JoinHostPort(host, "80"))
	if err != nil {
		return "", err
	}
	return netip.MustParseAddrPort(c.RemoteAddr().String()).Addr().String(), c.Close()
}

func echo(c *net.TCPConn) { _, _ = io.Copy(c, c) }

// echoes reports whether the connection still leads to an echo.
func echoes(c net.Conn) bool {
	_, writeErr := c.Write([]byte{'?'})
	_, readErr := c.Read(make([]byte, 1))
	return writeErr == nil && readErr == nil
}
