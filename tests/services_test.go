package tests_test

import (
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type (
	liveService  = schema.LoadBalancerService
	healthCheck  = schema.LoadBalancerServiceHealthCheck
	httpCheck    = schema.LoadBalancerServiceHealthCheckHTTP
	httpSettings = schema.LoadBalancerServiceHTTP
)

func TestEveryServiceFieldReachesHetzner(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 2))
	certificates := []int64{c.AddCertificate("shop"), c.AddCertificate("blog")}
	s := c.stack()
	s.declare(inputs{"role": "ingress", "defaultServices": false, "services": []inputs{
		{
			"listenPort": 443, "destinationPort": 30443, "protocol": "https", "proxyProtocol": true,
			"certificateIds": idTexts(certificates...),
			"http":           inputs{"stickySessions": true, "cookieName": "ROUTE", "cookieLifetime": 600, "redirectHttp": true, "timeoutIdle": 120},
			"healthCheck": inputs{
				"protocol": "http", "port": 10254, "interval": 7, "timeout": 4, "retries": 2,
				"path": "/healthz", "domain": "shop.example.com", "response": "ok", "statusCodes": []string{"204", "3??"}, "tls": true,
			},
		},
		{"listenPort": 8080, "protocol": "http"},
		{"listenPort": 5432},
	}})

	s.up()

	lb := c.loadBalancer(ingressName)
	require.Equal(t, []int{443, 5432, 8080}, lb.ports())
	slices.Sort(lb.serviceOn(443).HTTP.Certificates)
	assert.Equal(t, liveService{
		ListenPort: 443, DestinationPort: 30443, Protocol: "https", Proxyprotocol: true,
		HTTP: &httpSettings{
			StickySessions: true, CookieName: "ROUTE", CookieLifetime: 600, RedirectHTTP: true, TimeoutIdle: 120, Certificates: certificates,
		},
		HealthCheck: &healthCheck{
			Protocol: "http", Port: 10254, Interval: 7, Timeout: 4, Retries: 2,
			HTTP: &httpCheck{Path: "/healthz", Domain: "shop.example.com", Response: "ok", StatusCodes: []string{"204", "3??"}, TLS: true},
		},
	}, lb.serviceOn(443))
	assert.Equal(t, liveService{
		ListenPort: 8080, DestinationPort: 8080, Protocol: "http",
		HTTP:        &httpSettings{CookieName: "HCLBSTICKY", CookieLifetime: 300, TimeoutIdle: 50, Certificates: []int64{}},
		HealthCheck: defaultHTTPCheck(8080, "/", false),
	}, lb.serviceOn(8080))
	assert.Equal(t, plainTCP(5432), lb.serviceOn(5432))
	s.settled("--refresh")
}

func TestPartialHealthChecksAreCompleted(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"services": []inputs{
		{"listenPort": 1001, "healthCheck": inputs{"protocol": "https"}},
		{"listenPort": 1002, "destinationPort": 2002, "healthCheck": inputs{"path": "/livez"}},
		{"listenPort": 1003, "healthCheck": inputs{"interval": 5}},
		{"listenPort": 6443, "healthCheck": inputs{"retries": 5}},
	}})

	s.up()

	lb := c.loadBalancer(apiName)
	assert.Equal(t, defaultHTTPCheck(1001, "/", true), lb.serviceOn(1001).HealthCheck, "Hetzner has no https check")
	assert.Equal(t, defaultHTTPCheck(2002, "/livez", false), lb.serviceOn(1002).HealthCheck)
	assert.Equal(t, &healthCheck{Protocol: "tcp", Port: 1003, Interval: 5, Timeout: 5, Retries: 3}, lb.serviceOn(1003).HealthCheck)
	assert.Equal(t, &healthCheck{
		Protocol: "http", Port: 6443, Interval: 15, Timeout: 10, Retries: 5,
		HTTP: &httpCheck{Path: "/readyz", StatusCodes: []string{"200", "401"}, TLS: true},
	}, lb.serviceOn(6443).HealthCheck, "the rest of the role's default stays")
	s.settled("--refresh")
}

func TestAManagedCertificateIsSharedAndFollowsItsDomains(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 1))
	c.AddZone("example.com")
	s := c.stack()
	for _, domains := range [][]string{{"example.com", "*.example.com"}, {"shop.example.com"}} {
		s.declare(inputs{"role": "ingress", "services": []inputs{
			{"listenPort": 443, "protocol": "https", "managedCertificateDomains": domains},
			{"listenPort": 8443, "protocol": "https", "managedCertificateDomains": domains},
		}})

		s.up()

		certificates, err := c.Client().Certificate.All(t.Context())
		require.NoError(t, err)
		require.Len(t, certificates, 1)
		assert.EqualValues(t, "managed", certificates[0].Type)
		assert.ElementsMatch(t, domains, certificates[0].DomainNames)
		lb := c.loadBalancer(ingressName)
		require.Equal(t, []int{80, 443, 8443}, lb.ports())
		for _, port := range []int{443, 8443} {
			assert.Equal(t, []int64{certificates[0].ID}, lb.serviceOn(port).HTTP.Certificates)
		}
	}
	s.settled("--refresh")

	s.destroy()
	left, err := c.Client().Certificate.All(t.Context())
	require.NoError(t, err)
	assert.Empty(t, left)
}

// plainTCP is a service with nothing but its port given.
func plainTCP(port int) liveService {
	return liveService{
		Protocol: "tcp", ListenPort: port, DestinationPort: port,
		HealthCheck: &healthCheck{Protocol: "tcp", Port: port, Interval: 15, Timeout: 10, Retries: 3},
	}
}

func defaultHTTPCheck(port int, path string, tls bool) *healthCheck {
	return &healthCheck{
		Protocol: "http", Port: port, Interval: 15, Timeout: 10, Retries: 3,
		HTTP: &httpCheck{Path: path, StatusCodes: []string{"2??", "3??"}, TLS: tls},
	}
}
