package main

import (
	_ "embed"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var nodeNames = []string{"live-a", "live-b"}

//go:embed node.py
var nodeProgram string

// userData has a real server answer as an API server would.
func userData(version int) string {
	return `#!/bin/sh
# Version ` + strconv.Itoa(version) + `
cd /root
openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=node
cat >node.py <<'END'
` + nodeProgram + `END
systemd-run python3 /root/node.py
`
}

// A simulatedNode answers in the place of node.py, which lists the paths.
type simulatedNode struct {
	name             string
	failing, holding atomic.Bool
}

func (n *simulatedNode) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := n.name
	switch path := r.URL.Path; {
	case path == "/needs-host" && r.Host == "":
		w.WriteHeader(http.StatusBadRequest)
	case path == "/health" && n.failing.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case path == "/fail":
		n.failing.Store(true)
	case path == "/held":
		body = either(n.holding.Load(), "yes", "no")
	case strings.HasPrefix(path, "/slow/"):
		milliseconds, _ := strconv.Atoi(strings.TrimPrefix(path, "/slow/"))
		n.holding.Store(true)
		_ = sleep(r.Context(), time.Duration(milliseconds)*time.Millisecond)
		n.holding.Store(false)
	}
	_, _ = io.WriteString(w, body)
}

// simulateNodes gives the nodes their backends, since the simulator boots no server.
func simulateNodes(cloud *simulator.Cloud) (stop func()) {
	var servers []*httptest.Server
	for _, name := range nodeNames {
		handler := &simulatedNode{name: name}
		for port, server := range map[int]*httptest.Server{80: httptest.NewServer(handler), 6443: httptest.NewTLSServer(handler)} {
			cloud.AddBackend(simulator.Backend{Selector: "node=" + name, Port: port, Address: server.Listener.Addr().String()})
			servers = append(servers, server)
		}
	}
	return func() {
		for _, server := range servers {
			server.Close()
		}
	}
}
