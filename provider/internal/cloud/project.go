// Package cloud talks to a Hetzner project: shared look-ups, retries, and errors that users can act on.
// Its client is private, so every write of this plugin starts here, and checks the owner first.
package cloud

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

const (
	tokenLength    = 64
	requestTimeout = 10 * time.Second
	tokenSources   = "the hcloud provider's token, the stack's hcloud:token or HCLOUD_TOKEN"
)

// A Connection is what the children's hcloud provider was configured with. What it leaves unset
// comes from the environment, as it does for that provider, and so never reaches the state.
type Connection struct {
	Token    input.Field[string] `pulumi:"token"`
	Endpoint input.Field[string] `pulumi:"endpoint"`
}

// Unknown reports whether the provider is configured from outputs that a preview does not have.
func (c Connection) Unknown() bool { return c.Token.Unknown || c.Endpoint.Unknown }

// A Project is one Hetzner project as this run sees it.
type Project struct {
	Claims Claims

	client    *hcloud.Client
	endpoint  string
	lookups   sync.Map
	changes   *sync.Map
	secrets   input.Redactor
	rateLimit *rateLimit
}

// OnLoopback reports whether the project's API is on this machine, as the simulator is.
func (p *Project) OnLoopback() bool {
	endpoint, err := url.Parse(p.endpoint)
	return err == nil && (endpoint.Hostname() == "localhost" || net.ParseIP(endpoint.Hostname()).IsLoopback())
}

// Projects gives every resource of a run the same [Project] for the same connection.
// The engine starts a plugin process for each preview and update, so nothing outlives a run.
type Projects struct {
	Version string
	// Transport carries the requests. It is [http.DefaultTransport] if nil.
	Transport http.RoundTripper

	open sync.Map
	// changes are by endpoint, since a deletion has the token of an earlier run.
	changes sync.Map
}

// Open returns the project behind a known connection. It makes no request.
func (ps *Projects) Open(c Connection) (*Project, error) {
	token := cmp.Or(c.Token.Value, os.Getenv("HCLOUD_TOKEN"))
	endpoint := cmp.Or(c.Endpoint.Value, os.Getenv("HCLOUD_ENDPOINT"), hcloud.Endpoint)
	switch {
	case token == "":
		return nil, errors.New("no Hetzner Cloud API token is configured: set " + tokenSources + ". A provider's envVarMappings are not followed")
	case len(token) != tokenLength:
		return nil, errors.New("the Hetzner Cloud API token is not 64 characters long: copy all of it into " + tokenSources)
	}

	transport := &rateLimit{next: cmp.Or(ps.Transport, http.DefaultTransport), turn: make(chan struct{}, 1)}
	changes, _ := ps.changes.LoadOrStore(endpoint, &sync.Map{})
	project, _ := ps.open.LoadOrStore([2]string{token, endpoint}, &Project{
		endpoint:  endpoint,
		changes:   changes.(*sync.Map),
		secrets:   input.NewRedactor(),
		rateLimit: transport,
		client: hcloud.NewClient(
			hcloud.WithToken(token),
			hcloud.WithEndpoint(endpoint),
			hcloud.WithApplication("pulumi-hcloudx", ps.Version),
			hcloud.WithHTTPClient(&http.Client{Timeout: requestTimeout, Transport: transport}),
			// The client would repeat a write blindly; Retry repeats the reasoning that led to it.
			hcloud.WithRetryOpts(hcloud.RetryOpts{MaxRetries: 0}),
		),
	})
	return project.(*Project), nil
}
