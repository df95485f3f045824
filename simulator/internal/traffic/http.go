package traffic

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator/internal/loopback"
)

// frontend serves one client's connection to an HTTP or HTTPS service, or to a redirect.
type frontend struct {
	network *Network
	listener
	client netip.AddrPort
}

// acceptHTTP starts a frontend, and returns the client's end of the connection to it.
func (n *Network) acceptHTTP(l listener, client netip.AddrPort) (*conn, error) {
	f := frontend{n, l, client}
	settings := f.settings()
	near, far, err := loopback.Pair()
	if err != nil {
		return nil, err
	}
	from, to := net.TCPAddrFromAddrPort(client), net.TCPAddrFromAddrPort(l.address)

	var accepted net.Conn = n.open(far, link{local: to, remote: from, lasts: l.isIn})
	if l.protocol == protocolHTTPS {
		accepted = tls.Server(accepted, &tls.Config{Certificates: settings.Certificates, NextProtos: []string{"h2", "http/1.1"}})
	}
	serveOne(accepted, &http.Server{Handler: f, ReadHeaderTimeout: settings.IdleTimeout, IdleTimeout: settings.IdleTimeout})
	return n.open(near, link{local: from, remote: to, lasts: l.isIn}), nil
}

// settings are read for each request, since a connection outlives an update of its service.
func (f frontend) settings() HTTP {
	if settings := f.network.current().Balancers[f.balancer].Services[f.servicePort].HTTP; settings != nil {
		return *settings
	}
	return HTTP{} // The service has just gone, and the connection with it.
}

func (f frontend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if f.protocol == protocolRedirect {
		http.Redirect(w, r, f.secureURL(r), http.StatusMovedPermanently)
		return
	}
	settings := f.settings()
	var session string
	if cookie, err := r.Cookie(settings.StickyCookie); err == nil {
		session = cookie.Value
	}
	m, err := f.network.choose(f.listener, session)
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	backend, err := f.network.forward(r.Context(), f.listener, f.client, m)
	if err != nil {
		reportFailure(w, r, err)
		return
	}
	defer func() { _ = backend.Close() }()

	if settings.StickyCookie != "" && session != m.session() {
		http.SetCookie(w, &http.Cookie{
			Name: settings.StickyCookie, Value: m.session(), Path: "/", MaxAge: int(settings.CookieLifetime.Seconds()),
		})
	}
	transport := transportOver(backend)
	transport.ResponseHeaderTimeout = settings.IdleTimeout
	relay(transport, f.describeClient).ServeHTTP(w, r)
}

func (f frontend) secureURL(r *http.Request) string {
	host := (&url.URL{Host: r.Host}).Hostname()
	if host == "" {
		host = f.address.Addr().String()
	}
	authority := net.JoinHostPort(host, strconv.Itoa(int(f.servicePort)))
	return "https://" + strings.TrimSuffix(authority, ":"+strconv.Itoa(httpsPort)) + r.URL.RequestURI()
}

// describeClient adds the headers that tell a backend what the load balancer saw.
func (f frontend) describeClient(r *httputil.ProxyRequest) {
	r.Out.URL.Scheme, r.Out.URL.Host = "http", f.address.String()
	scheme := "http"
	if f.protocol == protocolHTTPS {
		scheme = "https"
	}
	hops := append(r.In.Header.Values("X-Forwarded-For"), f.client.Addr().String())
	r.Out.Header.Set("X-Forwarded-For", strings.Join(hops, ", "))
	r.Out.Header.Set("X-Forwarded-Port", strconv.Itoa(int(f.servicePort)))
	r.Out.Header.Set("X-Forwarded-Proto", scheme)
}
