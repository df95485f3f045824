package create_test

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
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

const apiOverTLS = "https://10.0.1.254:6443"

// serveAPI puts on a port of the servers what speaks only TLS, and answers /readyz and /livez with that status.
func serveAPI(c *Cluster, selector string, port, status int) {
	api := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/readyz" || r.URL.Path == "/livez" {
			w.WriteHeader(status)
		}
	}))
	api.Config.ErrorLog = log.New(io.Discard, "", 0)
	api.StartTLS()
	c.T.Cleanup(api.Close)
	c.AddBackend(simulator.Backend{Selector: selector, Port: port, Address: api.Listener.Addr().String()})
}

func TestTheAPIsProbeKeepsTLSWithoutTheDefaultServices(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithProbesEvery(QuickProbes))
	serveAPI(c, DefaultSelector, 6443, http.StatusOK)
	own := Inputs{"listenPort": 6443, "healthCheck": Inputs{"path": "/livez", "statusCodes": []string{"200"}}}
	s := c.Serve(Inputs{"services": []Inputs{own}}, apiOverTLS)

	s.Continues(Inputs{"defaultServices": false})

	s.Continues(Inputs{"services": []Inputs{own, {"listenPort": 443, "destinationPort": 6443, "healthCheck": Inputs{"path": "/livez"}}}}, "add_service")
	c.AwaitAnswers("https://10.0.1.254")
}

func TestEveryProbeOfTheAPIServerGetsItsDefaults(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	alone := func(name string, services ...Inputs) Inputs {
		return Inputs{"name": name, "type": "lb21", "defaultServices": false, "services": services}
	}
	s.DeclareAll(Resources{
		"api": c.Component(alone("api",
			Inputs{"listenPort": 6443, "destinationPort": 7443},
			Inputs{"listenPort": 443, "destinationPort": 6443},
			Inputs{"listenPort": 8132, "healthCheck": Inputs{"port": 6443}},
			Inputs{"listenPort": 8443, "destinationPort": 6443, "healthCheck": Inputs{"protocol": "tcp"}},
			Inputs{"listenPort": 9443, "destinationPort": 6443, "healthCheck": Inputs{"port": 8080, "path": "/ok"}},
		)),
		"ingress": c.Component(Merged(alone("ingress", Inputs{"listenPort": 6443}), Inputs{"role": "ingress"})),
	})

	s.Up()

	lb := c.LoadBalancer("api")
	for port, want := range map[int]*HealthCheck{
		6443: ProbeOfAPI(7443), 443: ProbeOfAPI(6443), 8132: ProbeOfAPI(6443),
		8443: plainTCP(6443).HealthCheck, 9443: DefaultHTTPCheck(8080, "/ok", false),
	} {
		assert.Equal(t, want, lb.ServiceOn(port).HealthCheck, port)
	}
	assert.Equal(t, plainTCP(6443), c.LoadBalancer("ingress").ServiceOn(6443))
	s.AssertSettled("--refresh")
}

func TestAnAPIServerThatRefusesAnonymousRequestsGetsTraffic(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithProbesEvery(QuickProbes))
	serveAPI(c, DefaultSelector, 6443, http.StatusUnauthorized)

	c.Serve(Inputs{"distribution": "kubeadm"})

	c.AwaitAnswers(apiOverTLS)
}

func TestJoinsDoNotReachAnRke2ServerThatIsStillJoining(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		apiPort int
		in      Inputs
	}{
		"by default":                   {6443, nil},
		"the API on a port of its own": {7443, Inputs{"services": []Inputs{{"listenPort": 6443, "destinationPort": 7443}}}},
		"declared alone":               {6443, Inputs{"defaultServices": false, "services": ListeningOn(9345)}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const joins = "http://10.0.1.254:9345"
			c := NewCluster(t, WithNodes(1, 0), WithProbesEvery(QuickProbes))
			c.AddServer(simulator.Server{
				Name: "joining", Network: c.Network, Labels: map[string]string{"cluster": ClusterName, "role": "control-plane", "joining": ""},
			})
			c.ListenOn(9345)
			serveAPI(c, "!joining", tc.apiPort, http.StatusUnauthorized)
			c.Serve(Merged(tc.in, Inputs{"distribution": "rke2"}))

			report := c.VisitDuring(func() { time.Sleep(10 * QuickProbes) }, joins)[0]

			assert.Empty(t, report.Failures)
			assert.Equal(t, []string{"cp-1"}, report.Servers())
			serveAPI(c, "joining", tc.apiPort, http.StatusUnauthorized)
			c.AwaitAnswers(joins, "joining")
		})
	}
}

func TestAProbeOfRke2sJoinPortThatWasDeclaredOrAdoptedStays(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	old := c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "old", Network: c.Network},
		Services:     []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443), Forwarding(9345, 9345), Forwarding(443, 6443)},
		Selectors:    []string{DefaultSelector},
	})
	require.Len(t, old.Services, 3)
	s := c.NewStack()
	probing := func(name string, check Inputs) Inputs {
		return Inputs{"name": name, "distribution": "rke2", "services": []Inputs{{"listenPort": 9345, "healthCheck": check}}}
	}
	s.DeclareAll(Resources{
		"api":  c.Component(Inputs{"adopt": "old", "distribution": "rke2", "services": ListeningOn(443)}),
		"port": c.Component(probing("port", Inputs{"port": 9345})),
		"ping": c.Component(probing("ping", Inputs{"path": "/ping", "tls": true})),
	})

	s.Up()

	assert.ElementsMatch(t, old.Services, c.LoadBalancer("old").Services)
	assert.Equal(t, plainTCP(9345), c.LoadBalancer("port").ServiceOn(9345))
	assert.Equal(t, DefaultHTTPCheck(9345, "/ping", true), c.LoadBalancer("ping").ServiceOn(9345).HealthCheck)
}
