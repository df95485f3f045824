// Package cloud is the plugin's client for a Hetzner project. It caches reads, retries failures, waits for the rate
// limit, and turns errors into messages that users can act on. The hcloud-go client is unexported, so every write of
// this plugin goes through this package, which checks the owner label first.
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

// A Connection is the token and endpoint of the hcloud provider that the component's children use. An unset field is
// read from the environment, as that provider does, and so is never stored in the state.
type Connection struct {
	Token    input.Field[string] `pulumi:"token"`
	Endpoint input.Field[string] `pulumi:"endpoint"`
}

// Unknown reports whether the provider is configured from outputs that a preview does not have.
func (c Connection) Unknown() bool { return c.Token.Unknown || c.Endpoint.Unknown }

// A Project is one Hetzner project, with this run's cache and view of the rate limit.
type Project struct {
	client    *hcloud.Client
	endpoint  string
	cache     sync.Map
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
}

// Open returns the project for c, which must not be unknown. It makes no request.
func (ps *Projects) Open(c Connection) (*Project, error) {
	token := cmp.Or(c.Token.Value, os.Getenv("HCLOUD_TOKEN"))
	endpoint := cmp.Or(c.Endpoint.Value, os.Getenv("HCLOUD_ENDPOINT"), hcloud.Endpoint)
	switch {
	case token == "":
		return nil, errors.New("no Hetzner Cloud API token is configured: set " + tokenSources +
			". A provider's envVarMappings are not followed")
	case len(token) != tokenLength:
		return nil, errors.New("the Hetzner Cloud API token is not 64 characters long: copy all of it into " +
			tokenSources)
	}

	transport := &rateLimit{next: cmp.Or(ps.Transport, http.DefaultTransport), waiterSlot: make(chan struct{}, 1)}
	project, _ := ps.open.LoadOrStore([2]string{token, endpoint}, &Project{
		endpoint:  endpoint,
		rateLimit: transport,
		client: hcloud.NewClient(
			hcloud.WithToken(token),
			hcloud.WithEndpoint(endpoint),
			hcloud.WithApplication("pulumi-hcloudx", ps.Version),
			hcloud.WithHTTPClient(&http.Client{Timeout: requestTimeout, Transport: transport}),
			// The client would resend a write that may have taken effect. [Project.Retry] reads the cloud again first.
			hcloud.WithRetryOpts(hcloud.RetryOpts{MaxRetries: 0}),
		),
	})
	return project.(*Project), nil
}
