//go:build kubernetes

package kubernetes

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	allowAnonymous  = "--anonymous-auth=true"
	refuseAnonymous = "--anonymous-auth=false"
)

type etcd struct {
	*process
	url string
}

func startEtcd(t *testing.T) etcd {
	t.Helper()
	addresses := freeAddresses(t, 2)
	client, peer := "http://"+addresses[0], "http://"+addresses[1]
	p := startProcess(t, "etcd", "--data-dir="+t.TempDir(),
		"--listen-client-urls="+client, "--advertise-client-urls="+client,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, client+"/health", nil)
	require.NoError(t, err)
	p.awaitStatus(t, &http.Transport{}, request, http.StatusOK)
	return etcd{p, client}
}

// apiServer is a kube-apiserver on loopback.
type apiServer struct {
	*process
	address     string
	certSans    []string
	certificate []byte
	adminToken  string
}

// startAPIServer returns once the server is ready. Its certificate holds certSans and nothing else.
func startAPIServer(t *testing.T, store etcd, certSans []string, anonymousFlag string) *apiServer {
	t.Helper()
	api := launchAPIServer(t, store, certSans, anonymousFlag)
	api.awaitReadyz(t, http.StatusOK)
	return api
}

func launchAPIServer(t *testing.T, store etcd, certSans []string, flags ...string) *apiServer {
	t.Helper()
	certificate, key := selfSigned(t, certSans)
	api := &apiServer{address: freeAddresses(t, 1)[0], certSans: certSans, certificate: certificate, adminToken: rand.Text()}
	host, port, err := net.SplitHostPort(api.address)
	require.NoError(t, err)

	dir := t.TempDir()
	keyFile := writeFile(t, dir, "key.pem", key)
	api.process = startProcess(t, "kube-apiserver", append(flags, "--etcd-servers="+store.url,
		"--bind-address="+host, "--advertise-address="+host, "--secure-port="+port,
		"--endpoint-reconciler-type=none", // The others refuse a loopback address.
		"--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file="+writeFile(t, dir, "certificate.pem", certificate), "--tls-private-key-file="+keyFile,
		"--authorization-mode=Node,RBAC", // Under the default, AlwaysAllow, it never accepts an anonymous request.
		"--token-auth-file="+writeFile(t, dir, "tokens.csv", []byte(api.adminToken+",admin,1,system:masters\n")),
		"--service-account-issuer=test", "--service-account-key-file="+keyFile, "--service-account-signing-key-file="+keyFile)...)
	return api
}

// awaitReadyz asks the server directly, as its administrator, until /readyz has that status.
func (api *apiServer) awaitReadyz(t *testing.T, status int) {
	t.Helper()
	api.awaitAnswer(t, "/readyz", api.adminToken, status)
}

// awaitAnswer asks anonymously if token is empty.
func (api *apiServer) awaitAnswer(t *testing.T, path, token string, status int) {
	t.Helper()
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(api.certificate))
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+api.address+path, nil)
	require.NoError(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	api.awaitStatus(t, &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: api.certSans[0]}}, request, status)
}
