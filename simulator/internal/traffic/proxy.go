package traffic

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
)

// ServeHTTP is an HTTP proxy into the project, for CONNECT and for plain requests.
func (n *Network) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	address := r.URL.Host
	switch {
	case r.Method == http.MethodConnect:
	case r.URL.Scheme == "http":
		address = net.JoinHostPort(r.URL.Hostname(), cmp.Or(r.URL.Port(), strconv.Itoa(httpPort)))
	default:
		const usage = "%s: this proxy takes CONNECT and absolute http:// URLs. Try: curl -x \"$HCLOUD_SIMULATOR_PROXY\" http://<load balancer>/"
		http.Error(w, fmt.Sprintf(usage, r.URL), http.StatusBadRequest)
		return
	}

	client, _ := netip.ParseAddrPort(r.RemoteAddr)
	inner, err := n.dial(r.Context(), "tcp", address, cmp.Or(client.Port(), n.clientPort()))
	if err != nil {
		reportFailure(w, r, err)
		return
	}
	defer func() { _ = inner.Close() }()
	if r.Method == http.MethodConnect {
		tunnel(w, inner)
	} else {
		relay(transportOver(inner)).ServeHTTP(w, r)
	}
}

// tunnel copies bytes both ways until both sides have finished, or the inner connection is cut.
func tunnel(w http.ResponseWriter, inner *conn) {
	outer, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, "CONNECT needs HTTP/1: "+err.Error(), http.StatusHTTPVersionNotSupported)
		return
	}
	go func() {
		<-inner.ended
		_ = outer.Close()
	}()
	if _, err := io.WriteString(outer, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}

	pass := func(to net.Conn, from io.Reader) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); err != nil || !ok || half.CloseWrite() != nil {
			_ = inner.Close()
		}
	}
	// A client need not wait for the answer, so its first bytes may have been read with the request.
	early := io.LimitReader(buffered, int64(buffered.Reader.Buffered()))
	var both sync.WaitGroup
	both.Go(func() { pass(inner, io.MultiReader(early, outer)) })
	both.Go(func() { pass(outer, inner) })
	both.Wait()
}
