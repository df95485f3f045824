package traffic

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/pires/go-proxyproto"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator/internal/selfsigned"
)

const tlsHandshakeByte = 0x16

var builtinTLS = sync.OnceValue(func() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{selfsigned.New("backend.simulator.invalid")}}
})

// serveName is the built-in backend: it answers every HTTP request with the server's name.
// It takes a PROXY header and TLS if they come, so that it can stand behind any service.
func serveName(socket net.Conn, name string) {
	reader := bufio.NewReader(socket)
	_, _ = proxyproto.Read(reader) // Consumes nothing if there is no header.
	var c net.Conn = bufferedConn{socket, reader}
	if start, err := reader.Peek(1); err == nil && start[0] == tlsHandshakeByte {
		c = tls.Server(c, builtinTLS())
	}
	serveOne(c, &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, name+"\n")
	})})
}

// bufferedConn is a connection whose first bytes have been looked at.
type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
