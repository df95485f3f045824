package simulator_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestProbesFollowTheServicesCheck(t *testing.T) {
	for check, want := range map[string]string{
		`{"http":{"path":"/ready"}}`:                        "healthy",
		`{"http":{"path":"/ready","response":"is well"}}`:   "healthy",
		`{"http":{"path":"/ready","response":"is lost"}}`:   "unhealthy unexpected_http_content",
		`{"http":{"path":"/ready","tls":true}}`:             "unhealthy unspecified",
		`{"http":{"path":"/"}}`:                             "unhealthy unexpected_http_status 401",
		`{"http":{"path":"/","status_codes":["200","4*"]}}`: "healthy",
		`{"http":{"path":"/","status_codes":["4?","40"]}}`:  "unhealthy unexpected_http_status 401",
		`{"http":{"path":"/","domain":"example.com"}}`:      "healthy",
		`{"http":{"path":"/hang"},"timeout":1,"retries":1}`: "unhealthy layer7_timeout",
		`{"protocol":"tcp"}`:                                "healthy",
		`{"protocol":"tcp","port":81}`:                      "unhealthy layer4_no_connection",
		`{"port":443,"http":{"path":"/ready","tls":true}}`:  "healthy",
		`{"port":443,"http":{"path":"/","tls":true}}`:       "unhealthy unexpected_http_status 401",
	} {
		t.Run(check, func(t *testing.T) {
			t.Parallel()
			handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.URL.Path == "/hang":
					<-r.Context().Done()
				case r.URL.Path == "/ready" && r.Host == "", r.Host == "example.com":
					_, _ = io.WriteString(w, "all is well")
				default:
					w.WriteHeader(http.StatusUnauthorized)
				}
			})
			secure := httptest.NewTLSServer(handler)
			t.Cleanup(secure.Close)
			s := newSite(t, "a").answerWith(handler)
			s.AddBackend(simulator.Backend{Selector: "role=node", Port: 443, Address: secure.Listener.Addr().String()})
			s.act("add_service", `{"protocol":"http","health_check":%s}`, check)
			s.await("a", want)
		})
	}
}

func TestHealthChangesAfterSoManyProbesInARow(t *testing.T) {
	probes := make(chan chan int)
	s := newSite(t, "a").answerWith(func(w http.ResponseWriter, r *http.Request) {
		answer := make(chan int)
		select {
		case probes <- answer:
		case <-r.Context().Done():
			return
		}
		select {
		case status := <-answer:
			w.WriteHeader(status)
		case <-r.Context().Done():
		}
	})
	s.SetHealth(s.nodes["a"], 0, "healthy", "") // Probes win.
	s.act("add_service", `{"protocol":"http","health_check":{"retries":2,"interval":60,"timeout":60}}`)
	response, _ := fetch(t, s.browser(), "http://"+privateIP)
	assert.Equal(t, http.StatusServiceUnavailable, response.StatusCode, "an unknown target takes no traffic")

	const down = "unhealthy unexpected_http_status 500"
	waiting := <-probes
	for i, step := range []struct {
		status int
		want   string
	}{
		{200, "unknown"},
		{500, "unknown"},
		{200, "unknown"},
		{200, "healthy"},
		{500, "healthy"},
		{200, "healthy"},
		{500, "healthy"},
		{500, down},
		{200, down},
		{200, "healthy"},
	} {
		waiting <- step.status
		waiting = <-probes // The next probe starts only when this one has been counted.
		require.Equal(t, step.want, s.health("a"), "after probe %d", i+1)
	}

	s.act("update_service", `{"listen_port":80,"http":{"sticky_sessions":true}}`)
	assert.Equal(t, "healthy", s.health("a"), "an update keeps the health")
	s.act("remove_target", privateNodes)
	s.act("add_target", privateNodes)
	assert.Equal(t, "unknown", s.health("a"), "a target that comes back starts anew")
}

func TestABackendThatStopsListeningIsUnhealthy(t *testing.T) {
	backend := httptest.NewServer(http.NotFoundHandler())
	s := newSite(t, "a")
	s.AddBackend(simulator.Backend{Selector: "role=node", Port: 80, Address: backend.Listener.Addr().String()})
	s.serve(tcpOn80)
	backend.Close()
	s.await("a", "unhealthy layer4_no_connection")
}

func TestProbesEndWithTheirLoadBalancerOrTheSimulator(t *testing.T) {
	for name, end := range map[string]func(*site){
		"deletion": func(s *site) { s.try(http.MethodDelete, fmt.Sprint("/load_balancers/", s.lb.ID), "") },
		"close":    func(s *site) { s.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			started, ended := make(chan bool, 1), make(chan bool, 1)
			s := newSite(t, "a").acceptWith(func(c *net.TCPConn) {
				started <- true
				_, _ = io.Copy(io.Discard, c)
				ended <- true
			})
			s.act("add_service", `{"protocol":"http","health_check":{"interval":60,"timeout":60}}`)
			<-started
			end(s)
			require.Eventually(t, func() bool { return len(ended) == 1 }, patience, often)
			assert.Never(t, func() bool { return len(started) > 0 }, 40*often, often)
		})
	}
}

func TestUnderHopefulHealthADeadServerTakesTrafficUntilItsCheckHasFailed(t *testing.T) {
	s := newSiteWith(t, simulator.Options{HopefulHealth: true}, "a").builtIn()
	s.power("a", "poweroff")

	s.act("add_service", `{"protocol":"http","health_check":{"interval":60,"retries":2}}`)

	assert.Equal(t, "healthy", s.health("a"))
	response, _ := fetch(t, s.browser(), "http://"+privateIP)
	assert.Equal(t, http.StatusBadGateway, response.StatusCode, "the request went to the dead server")

	s.act("delete_service", `{"listen_port":80}`)
	s.act("add_service", `{"protocol":"http","health_check":{"interval":60,"retries":1}}`)
	s.await("a", "unhealthy layer4_timeout")
}

func TestUnderHopefulHealthASickServerWithoutBackendsIsHealthyEachTimeItIsNew(t *testing.T) {
	s := newSiteWith(t, simulator.Options{HopefulHealth: true}, "a")
	s.SetHealth(s.nodes["a"], 0, "unhealthy", "layer4_timeout")

	s.act("add_service", `{"protocol":"http","health_check":{"interval":3,"timeout":1,"retries":1}}`)
	assert.Equal(t, "healthy", s.health("a"), "behind a new service")
	s.await("a", "unhealthy layer4_timeout")

	s.act("remove_target", privateNodes)
	s.act("add_target", privateNodes)
	assert.Equal(t, "healthy", s.health("a"), "as a new target")
}

func TestAServerIsSilentWhileItBoots(t *testing.T) {
	s := newSiteWith(t, simulator.Options{BootTime: time.Hour, ProbeInterval: often}, "a").builtIn().serve(httpOn80)

	s.power("a", "reboot")

	s.await("a", "unhealthy layer4_timeout")
}
