//go:build kubernetes

package kubernetes

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"strings"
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
	credentials
	address string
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
	api := &apiServer{address: freeAddresses(t, 1)[0], credentials: newCredentials(t, certSans)}
	api.process = startProcess(t, "kube-apiserver", append(flags, api.serverFlags(api.address, store.url)...)...)
	return api
}

// credentials are what the API servers of one cluster share with each other and with their clients.
type credentials struct {
	certSans    []string
	certificate []byte
	adminToken  string

	certificateFile, keyFile, tokenFile string
}

func newCredentials(t *testing.T, certSans []string) credentials {
	t.Helper()
	certificate, key := selfSigned(t, certSans)
	dir, token := t.TempDir(), rand.Text()
	return credentials{
		certSans: certSans, certificate: certificate, adminToken: token,
		certificateFile: writeFile(t, dir, "certificate.pem", certificate),
		keyFile:         writeFile(t, dir, "key.pem", key),
		tokenFile:       writeFile(t, dir, "tokens.csv", []byte(token+",admin,1,system:masters\n")),
	}
}

// serverFlags are those of a kube-apiserver that listens on a loopback address.
func (c credentials) serverFlags(address, etcdURL string) []string {
	host, port, _ := strings.Cut(address, ":")
	return []string{
		"--etcd-servers=" + etcdURL,
		"--bind-address=" + host, "--advertise-address=" + host, "--secure-port=" + port,
		"--endpoint-reconciler-type=none", // The others refuse a loopback address.
		"--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file=" + c.certificateFile, "--tls-private-key-file=" + c.keyFile,
		"--authorization-mode=Node,RBAC", // Under the default, AlwaysAllow, it never accepts an anonymous request.
		"--token-auth-file=" + c.tokenFile,
		"--service-account-issuer=test", "--service-account-key-file=" + c.keyFile, "--service-account-signing-key-file=" + c.keyFile,
	}
}

// clientTLS trusts only this cluster's certificate.
func (c credentials) clientTLS() *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(c.certificate)
	return &tls.Config{RootCAs: roots, ServerName: c.certSans[0]}
}

// awaitReadyz asks the server directly, as its administrator, until /readyz has that status.
func (api *apiServer) awaitReadyz(t *testing.T, status int) {
	t.Helper()
	api.awaitAnswer(t, "/readyz", api.adminToken, status)
}

// awaitAnswer asks anonymously if token is empty.
func (api *apiServer) awaitAnswer(t *testing.T, path, token string, status int) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+api.address+path, nil)
	require.NoError(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	api.awaitStatus(t, &http.Transport{TLSClientConfig: api.clientTLS()}, request, status)
}
