package create_test

import (
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

type (
	liveService  = schema.LoadBalancerService
	httpSettings = schema.LoadBalancerServiceHTTP
)

func TestEveryServiceFieldReachesHetzner(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 2))
	certificates := []int64{c.AddCertificate("shop"), c.AddCertificate("blog")}
	s := c.NewStack()
	s.Declare(Inputs{"role": "ingress", "defaultServices": false, "services": []Inputs{
		{
			"listenPort": 443, "destinationPort": 30443, "protocol": "https", "proxyProtocol": true,
			"certificateIds": IDTexts(certificates...),
			"http":           Inputs{"stickySessions": true, "cookieName": "ROUTE", "cookieLifetime": 600, "redirectHttp": true, "timeoutIdle": 120},
			"healthCheck": Inputs{
				"protocol": "http", "port": 10254, "interval": 7, "timeout": 4, "retries": 2,
				"path": "/healthz", "domain": "shop.example.com", "response": "ok", "statusCodes": []string{"204", "3??"}, "tls": true,
			},
		},
		{"listenPort": 8080, "protocol": "http"},
		{"listenPort": 5432},
	}})

	s.Up()

	lb := c.LoadBalancer(IngressName)
	require.Equal(t, []int{443, 5432, 8080}, lb.Ports())
	slices.Sort(lb.ServiceOn(443).HTTP.Certificates)
	assert.Equal(t, liveService{
		ListenPort: 443, DestinationPort: 30443, Protocol: "https", Proxyprotocol: true,
		HTTP: &httpSettings{
			StickySessions: true, CookieName: "ROUTE", CookieLifetime: 600, RedirectHTTP: true, TimeoutIdle: 120, Certificates: certificates,
		},
		HealthCheck: &HealthCheck{
			Protocol: "http", Port: 10254, Interval: 7, Timeout: 4, Retries: 2,
			HTTP: &HTTPCheck{Path: "/healthz", Domain: "shop.example.com", Response: "ok", StatusCodes: []string{"204", "3??"}, TLS: true},
		},
	}, lb.ServiceOn(443))
	assert.Equal(t, liveService{
		ListenPort: 8080, DestinationPort: 8080, Protocol: "http",
		HTTP:        &httpSettings{CookieName: "HCLBSTICKY", CookieLifetime: 300, TimeoutIdle: 50, Certificates: []int64{}},
		HealthCheck: DefaultHTTPCheck(8080, "/", false),
	}, lb.ServiceOn(8080))
	assert.Equal(t, plainTCP(5432), lb.ServiceOn(5432))
	s.AssertSettled("--refresh")
}

func TestPartialHealthChecksAreCompleted(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"services": []Inputs{
		{"listenPort": 1001, "healthCheck": Inputs{"protocol": "https"}},
		{"listenPort": 1002, "destinationPort": 2002, "healthCheck": Inputs{"path": "/livez"}},
		{"listenPort": 1003, "healthCheck": Inputs{"interval": 5}},
		{"listenPort": 6443, "healthCheck": Inputs{"retries": 5}},
	}})

	s.Up()

	lb := c.LoadBalancer(APIName)
	assert.Equal(t, DefaultHTTPCheck(1001, "/", true), lb.ServiceOn(1001).HealthCheck, "Hetzner has no https check")
	assert.Equal(t, DefaultHTTPCheck(2002, "/livez", false), lb.ServiceOn(1002).HealthCheck)
	assert.Equal(t, &HealthCheck{Protocol: "tcp", Port: 1003, Interval: 5, Timeout: 5, Retries: 3}, lb.ServiceOn(1003).HealthCheck)
	assert.Equal(t, &HealthCheck{
		Protocol: "http", Port: 6443, Interval: 5, Timeout: 5, Retries: 5,
		HTTP: &HTTPCheck{Path: "/readyz", StatusCodes: []string{"200", "401"}, TLS: true},
	}, lb.ServiceOn(6443).HealthCheck, "the rest of the role's default stays")
	s.AssertSettled("--refresh")
}

func TestAManagedCertificateIsSharedAndFollowsItsDomains(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	c.AddZone("example.com")
	s := c.NewStack()
	for _, domains := range [][]string{{"example.com", "*.example.com"}, {"shop.example.com"}} {
		s.Declare(Inputs{"role": "ingress", "services": []Inputs{
			{"listenPort": 443, "protocol": "https", "managedCertificateDomains": domains},
			{"listenPort": 8443, "protocol": "https", "managedCertificateDomains": domains},
		}})

		s.Up()

		certificates, err := c.Client().Certificate.All(t.Context())
		require.NoError(t, err)
		require.Len(t, certificates, 1)
		assert.EqualValues(t, "managed", certificates[0].Type)
		assert.ElementsMatch(t, domains, certificates[0].DomainNames)
		lb := c.LoadBalancer(IngressName)
		require.Equal(t, []int{80, 443, 8443}, lb.Ports())
		for _, port := range []int{443, 8443} {
			assert.Equal(t, []int64{certificates[0].ID}, lb.ServiceOn(port).HTTP.Certificates)
		}
	}
	s.AssertSettled("--refresh")

	s.Destroy()
	left, err := c.Client().Certificate.All(t.Context())
	require.NoError(t, err)
	assert.Empty(t, left)
}

// plainTCP is a service with nothing but its port given.
func plainTCP(port int) liveService {
	return liveService{
		Protocol: "tcp", ListenPort: port, DestinationPort: port,
		HealthCheck: &HealthCheck{Protocol: "tcp", Port: port, Interval: 5, Timeout: 5, Retries: 3},
	}
}
