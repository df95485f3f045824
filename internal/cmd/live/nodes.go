package main

import (
	_ "embed"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var nodeNames = []string{"live-a", "live-b"}

//go:embed node.py
var nodeProgram string

// userData has a real server answer as an API server would.
func userData() string {
	return `#!/bin/sh
cd /root
openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=node
cat >node.py <<'END'
` + nodeProgram + `END
systemd-run python3 /root/node.py
`
}

// simulateNodes answers in the place of node.py, since the simulator boots no server.
func simulateNodes(cloud *simulator.Cloud) (stop func()) {
	var servers []*httptest.Server
	for _, name := range nodeNames {
		handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/needs-host" && r.Host == "" {
				w.WriteHeader(http.StatusBadRequest)
			}
			_, _ = io.WriteString(w, name)
		})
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
