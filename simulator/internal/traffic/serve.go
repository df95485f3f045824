package traffic

import (
	"log/slog"
	"net"
	"net/http"
)

// silence takes what net/http would log. A failed handshake or a cut connection is an ordinary event here.
var silence = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)

// serveOne serves one connection in the background, until either side closes it.
func serveOne(c net.Conn, server *http.Server) {
	server.ErrorLog = silence
	_ = server.Serve(&oneConnListener{conn: c}) // Returns at its second Accept, and leaves the connection running.
}

type oneConnListener struct {
	conn     net.Conn
	accepted bool
}

func (l *oneConnListener) Accept() (net.Conn, error) {
	if l.accepted {
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l.conn, nil
}

func (l *oneConnListener) Addr() net.Addr { return l.conn.LocalAddr() }
func (l *oneConnListener) Close() error   { return nil }
