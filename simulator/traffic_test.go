package simulator_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/pires/go-proxyproto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestRoundRobinOnEveryAddress(t *testing.T) {
	for _, service := range []string{tcpOn80, httpOn80} {
		s := newSite(t, "a", "b", "c").builtIn().serve("%s", service)
		s.act("add_target", oneServer, s.nodes["a"], true) // Named twice, it still takes one turn.
		public := s.balancer().PublicNet
		for _, host := range []string{privateIP, public.IPv4.IP, "[" + public.IPv6.IP + "]"} {
			assert.Equal(t, []string{"a", "a", "b", "b", "c", "c"}, s.visit("http://"+host, 6), "%s on %s", service, host)
		}
	}
}

func TestLeastConnections(t *testing.T) {
	s := newSite(t, "a", "b").builtIn().serve(tcpOn80)
	s.act("change_algorithm", `{"type":"least_connections"}`)
	nameBehind := func(c net.Conn) string {
		_, err := io.WriteString(c, "GET / HTTP/1.0\r\n\r\n")
		require.NoError(t, err)
		response, err := http.ReadResponse(bufio.NewReader(c), nil)
		require.NoError(t, err)
		defer func() { _ = c.Close() }()
		return readAll(t, response.Body)
	}

	held := s.dial(privateIP)
	for range 3 {
		assert.Equal(t, "b", nameBehind(s.dial(privateIP)))
	}
	assert.Equal(t, "a", nameBehind(held))
	assert.Equal(t, "a", nameBehind(s.dial(privateIP)), "a closed connection no longer counts")
}

func TestAServerThatIsOffLosesItsTraffic(t *testing.T) {
	s := newSite(t, "a", "b").builtIn().serve(httpOn80)
	s.power("b", "poweroff")
	s.await("b", "unhealthy layer4_timeout")
	assert.Equal(t, []string{"a", "a"}, s.visit("http://"+privateIP, 2))

	s.power("b", "poweron")
	s.await("b", "healthy")
	assert.Equal(t, []string{"a", "b"}, s.visit("http://"+privateIP, 2))
}

func TestRequestsFailUntilTheCheckNoticesADeadServer(t *testing.T) {
	s := newSiteWith(t, simulator.Options{}, "a").builtIn().serve(`{"protocol":"http","health_check":{"interval":60,"retries":1}}`)
	s.power("a", "poweroff")
	response, body := fetch(t, s.browser(), "http://"+privateIP)
	assert.Equal(t, http.StatusBadGateway, response.StatusCode)
	assert.Equal(t, `server "a", port 80: no answer: the server is off`, body)
}

func TestBackendsApplyToLaterServersAndTheLastOneWins(t *testing.T) {
	s := newSite(t, "a").answerWith(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "own") }).serve(httpOn80)
	s.AddBackend(simulator.Backend{Selector: "name=a", Port: 80})
	s.nodes["late"] = s.addNode("late")
	s.await("late", "healthy")
	assert.Equal(t, []string{"a", "own"}, s.visit("http://"+privateIP, 2))
}

func TestAServerWithoutBackendsIsHealthyAndTakesNoTraffic(t *testing.T) {
	s := newSite(t, "a", "bare")
	s.AddBackend(simulator.Backend{Selector: "name=a", Port: 80})
	s.serve(httpOn80)
	assert.Equal(t, []string{"a", "a"}, s.visit("http://"+privateIP, 2))
}

func TestPublicTargetsCarryTraffic(t *testing.T) {
	s := newSite(t, "a").builtIn()
	s.act("detach_from_network", `{"network":%d}`, s.network.ID)
	s.act("add_target", publicNodes)
	s.serve(tcpOn80)
	assert.Equal(t, []string{"a"}, s.visit("http://"+s.balancer().PublicNet.IPv4.IP, 1))
}

func TestTCPPassesBytesAndAHalfClose(t *testing.T) {
	s := newSite(t, "a").acceptWith(func(c *net.TCPConn) {
		count, _ := io.Copy(io.Discard, c)
		_, _ = fmt.Fprint(c, count)
	}).serve(tcpOn80)
	c := s.dial(privateIP)
	_, err := c.Write(make([]byte, 1<<20))
	require.NoError(t, err)
	require.NoError(t, c.(interface{ CloseWrite() error }).CloseWrite())
	assert.Equal(t, "1048576", readAll(t, c))
}

func TestThePROXYHeaderNamesClientAndLoadBalancer(t *testing.T) {
	for _, protocol := range []string{"tcp", "http"} {
		s := newSite(t, "a").acceptWith(func(c *net.TCPConn) {
			reader := bufio.NewReader(c)
			header, err := proxyproto.Read(reader)
			if err != nil {
				return // Fails the health check.
			}
			if _, err := http.ReadRequest(reader); err == nil {
				_, _ = fmt.Fprintf(c, "HTTP/1.0 200 OK\r\n\r\nv%d %s %s", header.Version, header.SourceAddr, header.DestinationAddr)
			}
		}).serve(`{"protocol":%q,"listen_port":80,"destination_port":80,"proxyprotocol":true,"health_check":{"protocol":"http"}}`, protocol)

		for _, host := range []string{privateIP, s.balancer().PublicNet.IPv6.IP} {
			c := s.dial(host)
			_, err := io.WriteString(c, "GET / HTTP/1.0\r\n\r\n")
			require.NoError(t, err)
			assert.Contains(t, readAll(t, c), fmt.Sprintf("v2 %s %s", c.LocalAddr(), net.JoinHostPort(host, "80")))
		}
		s.act("update_service", `{"listen_port":80,"proxyprotocol":false}`)
		s.await("a", "unhealthy unspecified")
	}
}

func TestWhatRefusesAndWhatIsCut(t *testing.T) {
	const stays, cut, refused = "stays", "is cut", "is cut, and new ones are refused"
	action := func(name, body string) func(*site) {
		return func(s *site) { s.act(name, "%s", body) }
	}
	for name, c := range map[string]struct {
		change          func(*site)
		private, public string
	}{
		"a new type":             {action("change_type", `{"load_balancer_type":"lb21"}`), stays, stays},
		"an updated service":     {action("update_service", `{"listen_port":80,"health_check":{"retries":5}}`), stays, stays},
		"a removed target":       {action("remove_target", privateNodes), stays, stays},
		"no public interface":    {action("disable_public_interface", ""), stays, refused},
		"a deleted service":      {action("delete_service", `{"listen_port":80}`), refused, refused},
		"a new protocol":         {action("update_service", `{"listen_port":80,"protocol":"http"}`), cut, cut},
		"a detach":               {func(s *site) { s.act("detach_from_network", `{"network":%d}`, s.network.ID) }, refused, cut},
		"a server that goes off": {func(s *site) { s.power("a", "poweroff") }, cut, cut},
		"a deleted server":       {func(s *site) { s.RemoveServer(s.nodes["a"]) }, cut, cut},
		"a deletion":             {func(s *site) { s.try(http.MethodDelete, fmt.Sprint("/load_balancers/", s.lb.ID), "") }, refused, refused},
		"the simulator's end":    {func(s *site) { s.Close() }, refused, refused},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "a").acceptWith(echo).serve(tcpOn80)
			publicIP := s.balancer().PublicNet.IPv4.IP
			open := map[string]net.Conn{privateIP: s.dial(privateIP), publicIP: s.dial(publicIP)}
			c.change(s)
			for host, want := range map[string]string{privateIP: c.private, publicIP: c.public} {
				_, err := s.reach(host)
				assert.Equal(t, want == stays, echoes(open[host]), "a connection to %s %s", host, want)
				if want == refused {
					assert.ErrorIs(t, err, syscall.ECONNREFUSED, host)
				} else {
					assert.NotErrorIs(t, err, syscall.ECONNREFUSED, host)
				}
			}
		})
	}
}

func TestASlowDeletionEndsTrafficUnasked(t *testing.T) {
	s := newSiteWith(t, simulator.Options{ProbeInterval: often, SlowDeletion: true}, "a").acceptWith(echo).serve(tcpOn80)
	c := s.dial(privateIP)
	s.SetActionTime(100 * time.Millisecond)
	require.Empty(t, s.try(http.MethodDelete, fmt.Sprint("/load_balancers/", s.lb.ID), ""))
	_, err := c.Read(make([]byte, 1))
	assert.ErrorIs(t, err, net.ErrClosed)
}

func TestTheSamePrivateAddressInTwoNetworksIsRefused(t *testing.T) {
	s := newSite(t, "a").builtIn().serve(tcpOn80)
	other := s.AddNetwork(simulator.Network{Name: "other", IPRange: "10.0.0.0/16", Subnets: []simulator.Subnet{{IPRange: "10.0.1.0/24"}}})
	s.AddLoadBalancer(simulator.LoadBalancer{Name: "twin", Network: other, IP: privateIP})
	_, err := s.reach(privateIP)
	assert.EqualError(t, err, `dial 10.0.1.1:80: load balancers ["api" "twin"] have 10.0.1.1 in different networks: use a public address`)
}

func TestBadDials(t *testing.T) {
	s := newSite(t, "a").serve(tcpOn80)
	for _, c := range []struct{ network, address, want string }{
		{"udp", "10.0.1.1:80", "load balancers carry tcp, not udp"},
		{"tcp", "10.0.1.1", "give a host and a port"},
		{"tcp", "10.0.1.1:65616", "give a host and a port"},
		{"tcp", "10.0.1.1:81", `load balancer "api" has no service on port 81`},
		{"tcp", "10.0.1.1:80", `load balancer "api" has no healthy target with a backend for port 80`},
	} {
		_, err := s.DialContext(t.Context(), c.network, c.address)
		assert.ErrorContains(t, err, c.want)
	}
}
