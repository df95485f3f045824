package tests_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const apiOverTLS = "https://10.0.1.254:6443"

// quickly shortens the wait for fresh health after a probe has changed.
var quickly = inputs{"interval": 3, "timeout": 1, "retries": 1}

// serveAPI puts on a port of the servers what speaks only TLS, and answers /readyz and /livez with that status.
func (c *cluster) serveAPI(selector string, port, status int) {
	api := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/readyz" || r.URL.Path == "/livez" {
			w.WriteHeader(status)
		}
	}))
	api.Config.ErrorLog = log.New(io.Discard, "", 0)
	api.StartTLS()
	c.t.Cleanup(api.Close)
	c.AddBackend(simulator.Backend{Selector: selector, Port: port, Address: api.Listener.Addr().String()})
}

// probeOfAPI is the default check of an API server on that port.
func probeOfAPI(port int) *healthCheck {
	check := defaultHTTPCheck(port, "/readyz", true)
	check.HTTP.StatusCodes = []string{"200", "401"}
	return check
}

func TestTheAPIsProbeKeepsTLSWithoutTheDefaultServices(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withProbesEvery(quickProbes))
	c.serveAPI(defaultSelector, 6443, http.StatusOK)
	own := inputs{"listenPort": 6443, "healthCheck": merged(quickly, inputs{"path": "/livez", "statusCodes": []string{"200"}})}
	s := c.serve(inputs{"services": []inputs{own}}, apiOverTLS)

	s.continues(inputs{"defaultServices": false})

	s.continues(inputs{"services": []inputs{own, {"listenPort": 443, "destinationPort": 6443, "healthCheck": inputs{"path": "/livez"}}}}, "add_service")
	c.awaitAnswers("https://10.0.1.254")
}

func TestEveryProbeOfTheAPIServerGetsItsDefaults(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	alone := func(name string, services ...inputs) inputs {
		return inputs{"name": name, "type": "lb21", "defaultServices": false, "services": services}
	}
	s.declareAll(resources{
		"api": c.component(alone("api",
			inputs{"listenPort": 6443, "destinationPort": 7443},
			inputs{"listenPort": 443, "destinationPort": 6443},
			inputs{"listenPort": 8132, "healthCheck": inputs{"port": 6443}},
			inputs{"listenPort": 8443, "destinationPort": 6443, "healthCheck": inputs{"protocol": "tcp"}},
			inputs{"listenPort": 9443, "destinationPort": 6443, "healthCheck": inputs{"port": 8080, "path": "/ok"}},
		)),
		"ingress": c.component(merged(alone("ingress", inputs{"listenPort": 6443}), inputs{"role": "ingress"})),
	})

	s.up()

	lb := c.loadBalancer("api")
	for port, want := range map[int]*healthCheck{
		6443: probeOfAPI(7443), 443: probeOfAPI(6443), 8132: probeOfAPI(6443),
		8443: plainTCP(6443).HealthCheck, 9443: defaultHTTPCheck(8080, "/ok", false),
	} {
		assert.Equal(t, want, lb.serviceOn(port).HealthCheck, port)
	}
	assert.Equal(t, plainTCP(6443), c.loadBalancer("ingress").serviceOn(6443))
	s.settled("--refresh")
}

func TestAnAPIServerThatRefusesAnonymousRequestsGetsTraffic(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withProbesEvery(quickProbes))
	c.serveAPI(defaultSelector, 6443, http.StatusUnauthorized)

	c.serve(inputs{"distribution": "kubeadm"})

	c.awaitAnswers(apiOverTLS)
}

func TestJoinsDoNotReachAnRke2ServerThatIsStillJoining(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		apiPort int
		in      inputs
	}{
		"by default":                   {6443, nil},
		"the API on a port of its own": {7443, inputs{"services": []inputs{{"listenPort": 6443, "destinationPort": 7443}}}},
		"declared alone":               {6443, inputs{"defaultServices": false, "services": []inputs{{"listenPort": 9345, "healthCheck": quickly}}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const joins = "http://10.0.1.254:9345"
			c := newCluster(t, withNodes(1, 0), withProbesEvery(quickProbes))
			c.AddServer(simulator.Server{
				Name: "joining", Network: c.network, Labels: map[string]string{"cluster": clusterName, "role": "control-plane", "joining": ""},
			})
			c.listenOn(9345)
			c.serveAPI("!joining", tc.apiPort, http.StatusUnauthorized)
			c.serve(merged(tc.in, inputs{"distribution": "rke2"}))

			report := c.visitDuring(func() { time.Sleep(10 * quickProbes) }, joins)[0]

			assert.Empty(t, report.Failures)
			assert.Equal(t, []string{"cp-1"}, report.Servers())
			c.serveAPI("joining", tc.apiPort, http.StatusUnauthorized)
			c.awaitAnswers(joins, "joining")
		})
	}
}

func TestAProbeOfRke2sJoinPortThatWasDeclaredOrAdoptedStays(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	old := c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "old", Network: c.network},
		services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443), forwarding(9345, 9345), forwarding(443, 6443)},
		selectors:    []string{defaultSelector},
	})
	require.Len(t, old.Services, 3)
	s := c.stack()
	probing := func(name string, check inputs) inputs {
		return inputs{"name": name, "distribution": "rke2", "services": []inputs{{"listenPort": 9345, "healthCheck": check}}}
	}
	s.declareAll(resources{
		"api":  c.component(inputs{"adopt": "old", "distribution": "rke2", "services": listeningOn(443)}),
		"port": c.component(probing("port", inputs{"port": 9345})),
		"ping": c.component(probing("ping", inputs{"path": "/ping", "tls": true})),
	})

	s.up()

	assert.ElementsMatch(t, old.Services, c.loadBalancer("old").Services)
	assert.Equal(t, plainTCP(9345), c.loadBalancer("port").serviceOn(9345))
	assert.Equal(t, defaultHTTPCheck(9345, "/ping", true), c.loadBalancer("ping").serviceOn(9345).HealthCheck)
}
