package simulator_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s *site) startProxy() *url.URL {
	proxy := httptest.NewServer(s.Proxy())
	s.t.Cleanup(proxy.Close)
	return &url.URL{Scheme: "http", Host: proxy.Listener.Addr().String()}
}

// ask sends raw bytes to the proxy, and reads the head of its answer.
func ask(t *testing.T, proxy *url.URL, request string) (*net.TCPConn, *bufio.Reader, *http.Response) {
	t.Helper()
	c, err := net.Dial("tcp", proxy.Host)
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.Close() })
	require.NoError(t, c.SetDeadline(time.Now().Add(patience)))
	_, err = io.WriteString(c, request)
	require.NoError(t, err)
	reader := bufio.NewReader(c)
	response, err := http.ReadResponse(reader, nil)
	require.NoError(t, err)
	return c.(*net.TCPConn), reader, response
}

func TestTheProxyCarriesPlainRequestsAndTLS(t *testing.T) {
	s := newSite(t, "a").answerWith(describeRequest).serve(tcpOn80)
	certificate := s.AddCertificate("site", "example.com")
	s.serve(`{"protocol":"https","http":{"certificates":[%d]}}`, certificate)
	s.AddZone("example.com")
	s.publish("@", "A", s.balancer().PublicNet.IPv4.IP)

	client := s.trusting("example.com", certificate)
	transport := client.Transport.(*http.Transport)
	transport.DialContext, transport.Proxy = nil, http.ProxyURL(s.startProxy())
	_, body := fetch(t, client, "http://example.com/plain?a;b")
	assert.Equal(t, "GET example.com/plain?a;b [] for= port= proto=", body, "the proxy adds nothing")
	_, body = fetch(t, client, "https://example.com/secure")
	assert.Equal(t, "GET example.com/secure [] for=127.0.0.1 port=443 proto=https", body)
}

func TestATunnelKeepsEarlyBytesAndAHalfClose(t *testing.T) {
	s := newSite(t, "a").acceptWith(func(c *net.TCPConn) {
		all, _ := io.ReadAll(c)
		_, _ = fmt.Fprintf(c, "got %s", all)
	}).serve(tcpOn80)
	c, reader, response := ask(t, s.startProxy(), "CONNECT 10.0.1.1:80 HTTP/1.1\r\nHost: 10.0.1.1:80\r\n\r\nearly")
	require.Equal(t, http.StatusOK, response.StatusCode)
	_, err := io.WriteString(c, " and late")
	require.NoError(t, err)
	require.NoError(t, c.CloseWrite())
	assert.Equal(t, "got early and late", readAll(t, io.NopCloser(reader)))
}

func TestATunnelEndsWithTheSimulator(t *testing.T) {
	s := newSite(t, "a").acceptWith(echo).serve(tcpOn80)
	c, _, _ := ask(t, s.startProxy(), "CONNECT 10.0.1.1:80 HTTP/1.1\r\nHost: 10.0.1.1:80\r\n\r\n")
	require.True(t, echoes(c))
	s.Close()
	_, err := c.Read(make([]byte, 1))
	assert.ErrorIs(t, err, io.EOF)
}

func TestNothingOutsideTheProjectIsDialed(t *testing.T) {
	var connections atomic.Int32
	outsider := httptest.NewUnstartedServer(http.NotFoundHandler())
	outsider.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	outsider.Start()
	defer outsider.Close()
	_, port, err := net.SplitHostPort(outsider.Listener.Addr().String())
	require.NoError(t, err)

	s := newSite(t)
	s.AddZone("example.com")
	s.publish("home", "A", "127.0.0.1")
	s.publish("alias", "CNAME", "localhost.")
	proxy := s.startProxy()
	for host, reason := range map[string]string{
		"127.0.0.1":         "no load balancer of the simulated project answers on 127.0.0.1",
		"::ffff:127.0.0.1":  "no load balancer of the simulated project answers on 127.0.0.1",
		"home.example.com":  "no load balancer of the simulated project answers on 127.0.0.1",
		"localhost":         "no simulated zone has an address for this name",
		"alias.example.com": "no simulated zone has an address for this name",
	} {
		address := net.JoinHostPort(host, port)
		_, err := s.DialContext(t.Context(), "tcp", address)
		assert.ErrorContains(t, err, reason)
		for _, line := range []string{"CONNECT " + address, "GET http://" + address + "/"} {
			_, _, response := ask(t, proxy, line+" HTTP/1.1\r\nHost: "+address+"\r\n\r\n")
			assert.Equal(t, http.StatusBadGateway, response.StatusCode, line)
			assert.Contains(t, readAll(t, response.Body), reason)
		}
	}
	assert.Zero(t, connections.Load())
}

func TestTheProxyExplainsItself(t *testing.T) {
	proxy := newSite(t).startProxy()
	for _, target := range []string{"/", "https://10.0.1.1/"} {
		_, _, response := ask(t, proxy, "GET "+target+" HTTP/1.1\r\nHost: 10.0.1.1\r\n\r\n")
		assert.Equal(t, http.StatusBadRequest, response.StatusCode)
		assert.Contains(t, readAll(t, response.Body), "curl -x")
	}
}
