package simulator_test

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// describeRequest answers with what reached the backend.
func describeRequest(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	_, _ = fmt.Fprintf(w, "%s %s%s [%s] for=%s port=%s proto=%s", r.Method, r.Host, r.RequestURI, body,
		r.Header.Get("X-Forwarded-For"), r.Header.Get("X-Forwarded-Port"), r.Header.Get("X-Forwarded-Proto"))
}

// trusting returns a browser that asks for the name, and trusts only the certificates as the API shows them.
func (s *site) trusting(name string, ids ...int64) *http.Client {
	roots := x509.NewCertPool()
	for _, id := range ids {
		certificate, _, err := s.api.Certificate.GetByID(s.t.Context(), id)
		require.NoError(s.t, err)
		require.True(s.t, roots.AppendCertsFromPEM([]byte(certificate.Certificate)))
	}
	return &http.Client{Transport: &http.Transport{
		DialContext: s.DialContext, ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{ServerName: name, RootCAs: roots},
	}}
}

func TestHTTPPassesTheRequestOnAndNamesTheClient(t *testing.T) {
	s := newSite(t, "a").answerWith(describeRequest).serve(`{"protocol":"http","listen_port":8080}`)
	request, err := http.NewRequest(http.MethodPost, "http://"+privateIP+":8080/a%2Fb?x=1;y", strings.NewReader("hello"))
	require.NoError(t, err)
	request.Host = "shop.example.com"
	request.Header.Set("X-Forwarded-For", "192.0.2.9")
	request.Header.Set("X-Forwarded-Proto", "https")
	response, err := s.browser().Do(request)
	require.NoError(t, err)
	assert.Equal(t, "POST shop.example.com/a%2Fb?x=1;y [hello] for=192.0.2.9, 127.0.0.1 port=8080 proto=http", readAll(t, response.Body))
}

func TestHTTPBalancesEachRequestOfOneConnection(t *testing.T) {
	s := newSite(t, "a", "b").builtIn().serve(httpOn80)
	c := s.dial(privateIP)
	reader := bufio.NewReader(c)
	request := func() (*http.Response, error) {
		_, _ = io.WriteString(c, "GET / HTTP/1.1\r\nHost: a\r\n\r\n")
		return http.ReadResponse(reader, nil)
	}
	for _, want := range []string{"a", "b"} {
		response, err := request()
		require.NoError(t, err)
		assert.Equal(t, want, readAll(t, response.Body))
	}

	s.act("remove_target", privateNodes)
	response, err := request()
	require.NoError(t, err)
	assert.Equal(t, http.StatusServiceUnavailable, response.StatusCode)
	assert.Contains(t, readAll(t, response.Body), "no healthy target")

	s.act("delete_service", `{"listen_port":80}`)
	_, err = request()
	assert.Error(t, err, "the connection ends with its service")
}

func TestHTTPCarriesAnUpgrade(t *testing.T) {
	s := newSite(t, "a").answerWith(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "echo" {
			return
		}
		if c, _, err := http.NewResponseController(w).Hijack(); err == nil {
			defer func() { _ = c.Close() }()
			_, _ = io.WriteString(c, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
			_, _ = io.Copy(c, c)
		}
	}).serve(httpOn80)
	c := s.dial(privateIP)
	_, err := io.WriteString(c, "GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
	require.NoError(t, err)
	response, err := http.ReadResponse(bufio.NewReader(c), nil)
	require.NoError(t, err)
	require.Equal(t, http.StatusSwitchingProtocols, response.StatusCode)
	assert.True(t, echoes(c))
}

func TestTLSEndsAtTheLoadBalancerWithTheCertificateForTheName(t *testing.T) {
	s := newSite(t, "a").answerWith(describeRequest)
	s.AddZone("example.com")
	issued, _, err := s.api.Certificate.CreateCertificate(t.Context(), hcloud.CertificateCreateOpts{
		Name: "managed", Type: hcloud.CertificateTypeManaged, DomainNames: []string{"*.example.com"},
	})
	require.NoError(t, err)
	managed := issued.Certificate
	chain, key := newKeyPair(t, "example.org")
	uploaded, _, err := s.api.Certificate.Create(t.Context(), hcloud.CertificateCreateOpts{Name: "own", Certificate: chain, PrivateKey: key})
	require.NoError(t, err)
	s.serve(`{"protocol":"https","http":{"certificates":[%d,%d]}}`, managed.ID, uploaded.ID)

	for name, id := range map[string]int64{"www.example.com": managed.ID, "example.org": uploaded.ID} {
		response, body := fetch(t, s.trusting(name, id), "https://"+privateIP)
		assert.Equal(t, "GET 10.0.1.1/ [] for=127.0.0.1 port=443 proto=https", body)
		assert.Equal(t, "HTTP/2.0", response.Proto)
	}
	_, err = s.trusting("example.net", managed.ID, uploaded.ID).Get("https://" + privateIP)
	assert.ErrorContains(t, err, "valid for *.example.com, not example.net", "the first is the default")
}

func TestARestoredCertificateHasAStandIn(t *testing.T) {
	s := newSite(t, "a").builtIn()
	s.serve(`{"protocol":"https","http":{"certificates":[%d]}}`, s.AddCertificate("site", "example.com"))
	assert.NotContains(t, s.snapshot(), "PRIVATE KEY")
	require.NoError(t, s.Restore([]byte(s.snapshot())))

	client := &http.Client{Transport: &http.Transport{DialContext: s.DialContext, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	response, body := fetch(t, client, "https://"+privateIP)
	assert.Equal(t, "a", body)
	assert.Equal(t, []string{"example.com"}, response.TLS.PeerCertificates[0].DNSNames)
}

func TestTheRedirect(t *testing.T) {
	for port, want := range map[int]string{443: "https://10.0.1.1/a?b=c", 8443: "https://10.0.1.1:8443/a?b=c"} {
		s := newSite(t)
		s.act("add_service", `{"protocol":"https","listen_port":%d,"http":{"certificates":[%d],"redirect_http":true}}`, port, s.AddCertificate("site"))
		response, _ := fetch(t, s.browser(), "http://"+privateIP+":80/a?b=c")
		assert.Equal(t, http.StatusMovedPermanently, response.StatusCode)
		assert.Equal(t, want, response.Header.Get("Location"))

		s.act("update_service", `{"listen_port":%d,"http":{"redirect_http":false}}`, port)
		_, err := s.reach(privateIP)
		assert.ErrorContains(t, err, "no service on port 80")
	}
}

func TestStickySessions(t *testing.T) {
	s := newSite(t, "a", "b").builtIn().serve(`{"protocol":"http","http":{"sticky_sessions":true,"cookie_name":"seat","cookie_lifetime":60}}`)
	client := s.browser()
	client.Jar, _ = cookiejar.New(nil)
	response, body := fetch(t, client, "http://"+privateIP)
	require.Equal(t, "a", body)
	require.Len(t, response.Cookies(), 1)
	assert.Equal(t, "seat", response.Cookies()[0].Name)
	assert.Equal(t, 60, response.Cookies()[0].MaxAge)
	staysWith := func(node string) {
		for range 3 {
			_, body := fetch(t, client, "http://"+privateIP)
			assert.Equal(t, node, body)
		}
	}
	staysWith("a")
	assert.Equal(t, []string{"a", "b"}, s.visit("http://"+privateIP, 2), "others are still balanced")

	s.power("a", "poweroff")
	s.await("a", "unhealthy layer4_timeout")
	staysWith("b")
	s.power("a", "poweron")
	s.await("a", "healthy")
	staysWith("b")
}

func TestTheBuiltInBackendStandsBehindAnyService(t *testing.T) {
	s := newSite(t, "a")
	s.AddBackend(simulator.Backend{Selector: "role=node", Port: 6443})
	s.serve(`{"protocol":"tcp","listen_port":6443,"destination_port":6443,"proxyprotocol":true,
		"health_check":{"protocol":"http","http":{"tls":true,"path":"/readyz"}}}`)
	client := &http.Client{Transport: &http.Transport{DialContext: s.DialContext, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	for _, scheme := range []string{"http", "https"} {
		_, body := fetch(t, client, scheme+"://"+privateIP+":6443")
		assert.Equal(t, "a", body)
	}
}
