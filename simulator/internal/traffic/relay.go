package traffic

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httputil"
)

// transportOver sends one request over a connection that is already open, whatever its URL says.
func transportOver(c net.Conn) *http.Transport {
	return &http.Transport{
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return c, nil },
		DisableKeepAlives: true, DisableCompression: true,
	}
}

// relay passes a request on as it came, but for the edits.
func relay(transport http.RoundTripper, edits ...func(*httputil.ProxyRequest)) http.Handler {
	return &httputil.ReverseProxy{
		Transport: transport, ErrorHandler: reportFailure, ErrorLog: silence, FlushInterval: -1,
		Rewrite: func(r *httputil.ProxyRequest) {
			// ReverseProxy has taken out what it distrusts, and judging that is the backend's business.
			r.Out.URL.RawQuery = r.In.URL.RawQuery
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values, sent := r.In.Header[name]; sent {
					r.Out.Header[name] = values
				}
			}
			for _, edit := range edits {
				edit(r)
			}
		},
	}
}

func reportFailure(w http.ResponseWriter, _ *http.Request, err error) {
	status := http.StatusBadGateway
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		status = http.StatusGatewayTimeout
	}
	http.Error(w, err.Error(), status)
}
