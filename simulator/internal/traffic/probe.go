package traffic

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strconv"
)

const maxProbedBody = 1 << 20

func failed(detail string) Health { return Health{Status: unhealthy, Detail: detail} }

// probe runs the service's check once.
func (n *Network) probe(ctx context.Context, m *member, service Service) Health {
	check := service.Check
	ctx, cancel := context.WithTimeout(ctx, check.Timeout)
	defer cancel()

	from, to := netip.AddrPortFrom(m.From, n.clientPort()), netip.AddrPortFrom(m.To, check.Port)
	socket, err := n.current().dialBackend(ctx, m.Target, check.Port, proxyHeader(service, from, to))
	switch {
	case errors.Is(err, errSilent) || errors.Is(err, context.DeadlineExceeded):
		return failed("layer4_timeout")
	case err != nil:
		return failed("layer4_no_connection")
	}
	defer func() { _ = socket.Close() }()
	if check.HTTP == nil {
		return Health{Status: healthy}
	}

	context.AfterFunc(ctx, func() { _ = socket.Close() })
	result, err := check.HTTP.run(socket)
	switch {
	case err == nil:
		return result
	case ctx.Err() != nil:
		return failed("layer7_timeout")
	default:
		return failed("unspecified")
	}
}

func (h *HTTPCheck) run(c net.Conn) (Health, error) {
	if h.TLS {
		c = tls.Client(c, &tls.Config{ServerName: h.Domain, InsecureSkipVerify: true}) // A check has no roots to trust.
	}
	if _, err := io.WriteString(c, h.request()); err != nil {
		return Health{}, err
	}
	response, err := http.ReadResponse(bufio.NewReader(c), nil)
	if err != nil {
		return Health{}, err
	}
	if !h.accepts(response.StatusCode) {
		return Health{Status: unhealthy, Detail: "unexpected_http_status", HTTPStatus: response.StatusCode}, nil
	}
	if h.Response != "" {
		body, err := io.ReadAll(io.LimitReader(response.Body, maxProbedBody))
		if !bytes.Contains(body, []byte(h.Response)) {
			return failed("unexpected_http_content"), err
		}
	}
	return Health{Status: healthy}, nil
}

// request is written by hand: without a domain Hetzner sends no Host header, which net/http and HTTP/1.1 insist on.
func (h *HTTPCheck) request() string {
	if h.Domain == "" {
		return fmt.Sprintf("GET %s HTTP/1.0\r\n\r\n", h.Path)
	}
	return fmt.Sprintf("GET %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n", h.Path, h.Domain)
}

func (h *HTTPCheck) accepts(status int) bool {
	return slices.ContainsFunc(h.StatusCodes, func(pattern string) bool {
		matched, _ := path.Match(pattern, strconv.Itoa(status)) // The API allows only digits, ? and *.
		return matched
	})
}
