package changes_test

import (
	"slices"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests hold the table in docs/changes.md to its word, with steady requests during each change.

const (
	// slowProbes leave the engine time to remove the old targets before the new ones are healthy.
	slowProbes = 450 * time.Millisecond
	privateAPI = "http://10.0.1.254:6443"
)

// trials are the effects of so many. A service has two if its check and its destination get different new ports.
func trials(count int) []string { return slices.Repeat([]string{TrialBegins, TrialEnds}, count) }

func TestTrafficContinuesWhileSettingsChange(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithProbesEvery(QuickProbes))
	c.ListenOn(6443)
	zone := c.AddZone("example.com")
	s := c.Serve(Inputs{"hostname": "api.example.com", "dnsZone": "example.com", "privateIp": "10.0.1.254", "location": "fsn1"},
		privateAPI, "http://api.example.com:6443")

	s.Continues(Inputs{"name": "kube", "labels": Inputs{"team": "web"}, "algorithm": "least_connections", "deleteProtection": true, "type": "lb21"},
		"PUT load_balancers", "PUT load_balancers", "change_algorithm", "change_protection", "change_type")
	s.Continues(Inputs{"name": nil, "labels": nil, "algorithm": nil, "deleteProtection": nil, "type": nil},
		"PUT load_balancers", "PUT load_balancers", "change_algorithm", "change_protection", "change_type")
	s.Continues(Inputs{
		"privateIp": nil, "location": nil, "excludeIps": []string{"10.0.1.254"}, "dnsZone": IDText(zone), "waitForHealthy": Inputs{"minTargets": 3},
	})

	api := c.Component(s.In)
	s.DeclareAll(Resources{"kube": WithOptions(api, Inputs{"aliases": []Inputs{{"name": "api"}}})})
	s.UpLosingNothing("a new name with an alias")
	s.DeclareAll(Resources{
		"group": sandbox.Resource{Type: "hcloud:index/placementGroup:PlacementGroup", Properties: Inputs{"name": "group", "type": "spread"}},
		"kube":  WithOptions(api, Inputs{"parent": "${group}", "aliases": []Inputs{{"noParent": true}}}),
	})
	s.UpLosingNothing("a new parent with an alias", "POST placement_groups")
}

func TestTrafficContinuesWhileEveryTargetIsSwapped(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithProbesEvery(slowProbes), WithNodes(1, 0))
	c.ListenOn(6443)
	c.AddPool("a", 2)
	b := c.AddPool("b", 2)
	c.AddDedicatedServer("203.0.113.7")
	c.AddDedicatedServer("203.0.113.8")
	s := c.Serve(nil, privateAPI)

	s.Continues(Inputs{"labelSelectors": []string{"pool=a"}}, "add_target", "remove_target")
	c.AwaitAnswers(privateAPI, "a-1", "a-2")

	s.Continues(Inputs{"labelSelectors": nil, "serverIds": IDTexts(b[0]), "waitForHealthy": Inputs{}}, "add_target", "remove_target")
	s.Continues(Inputs{"serverIds": IDTexts(b[1]), "waitForHealthy": nil}, "add_target", "remove_target")

	// The simulator sends no request to an IP target, so these only come and go beside a server.
	s.Continues(Inputs{"targetIps": []string{"203.0.113.7"}}, "add_target")
	s.Continues(Inputs{"targetIps": []string{"203.0.113.8"}}, "add_target", "remove_target")
	c.AwaitAnswers(privateAPI, "b-2")
}

func TestTrafficContinuesOnThePortsThatNewDefaultsKeep(t *testing.T) {
	t.Parallel()
	const kept = "http://10.0.1.254:8080"
	c := NewCluster(t, WithProbesEvery(slowProbes), WithNodes(1, 1))
	c.ListenOn(80, 443, 6443, 8080, 9345)
	for _, role := range []string{"control-plane", "worker"} {
		c.AddServer(simulator.Server{Name: "next-" + role, Network: c.Network, Labels: map[string]string{"cluster": "next", "role": role}})
	}
	s := c.Serve(Inputs{"distribution": "kubeadm", "services": ListeningOn(8080)}, kept, privateAPI)

	s.Continues(Inputs{"distribution": "rke2"}, "add_service")
	s.Continues(Inputs{"clusterName": "next"}, "PUT load_balancers", "PUT load_balancers", "add_target", "remove_target")
	c.AwaitAnswers(kept, "next-control-plane")

	s.URLs = []string{kept}
	s.Breaks(privateAPI, Inputs{"role": "ingress", "distribution": nil}, "port 6443 is no longer served",
		"PUT load_balancers", "PUT load_balancers", "add_service", "add_service", "add_target", "delete_service", "delete_service", "remove_target")
	c.AwaitAnswers(kept, "next-worker")

	s.Continues(Inputs{"includeControlPlanes": true}, "add_target")
	c.AwaitAnswers(kept, "next-worker", "next-control-plane")
	s.Breaks("http://10.0.1.254", Inputs{"includeControlPlanes": nil, "defaultServices": false}, "port 80 is no longer served",
		"remove_target", "delete_service", "delete_service")
}

func TestTrafficContinuesWhileAServiceIsUpdated(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithProbesEvery(QuickProbes), WithNodes(0, 2))
	c.ListenOn(443, 8080, 30080, 30254)
	c.AddZone("example.com")
	services := func(tcp, https Inputs) Inputs {
		tcp["listenPort"], https["listenPort"], https["protocol"] = 8080, 443, "https"
		return Inputs{"role": "ingress", "defaultServices": false, "services": []Inputs{tcp, https}}
	}
	first, second := IDTexts(c.AddCertificate("first")), IDTexts(c.AddCertificate("second"))
	s := c.Serve(services(Inputs{}, Inputs{"certificateIds": first}), "http://10.0.1.253:8080", "https://10.0.1.253")

	check := Inputs{
		"protocol": "http", "port": 30254, "interval": 30, "timeout": 20, "retries": 2, "tls": true,
		"path": "/healthz", "domain": "example.com", "response": "worker", "statusCodes": []string{"200"},
	}
	s.Continues(services(
		Inputs{"destinationPort": 30080, "proxyProtocol": true, "healthCheck": check},
		Inputs{
			"destinationPort": 30080, "proxyProtocol": true, "healthCheck": check, "certificateIds": second,
			"http": Inputs{"stickySessions": true, "cookieName": "route", "cookieLifetime": 600, "timeoutIdle": 120},
		},
	), slices.Concat(trials(4), []string{"update_service", "update_service"})...)
	s.Continues(services(Inputs{}, Inputs{"managedCertificateDomains": []string{"a.example.com"}}),
		slices.Concat(trials(2), []string{"POST certificates", "update_service", "update_service"})...)
	s.Continues(services(Inputs{}, Inputs{"managedCertificateDomains": []string{"b.example.com"}, "http": Inputs{"redirectHttp": true}}),
		"POST certificates", "update_service", "DELETE certificates")

	redirect := s.Breaks("http://10.0.1.253", services(Inputs{}, Inputs{"certificateIds": first}), "interrupts traffic on port 80",
		"update_service", "DELETE certificates")
	assert.True(t, redirect.Down, redirect)
}

func TestTrafficContinuesThroughAnAdoption(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithProbesEvery(QuickProbes))
	c.ListenOn(6443)
	c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.Network, IP: "10.0.1.77"},
		Services:     []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443)},
		Selectors:    []string{DefaultSelector}, PublicTargets: true,
	})
	s := &LiveStack{Stack: c.NewStack(), In: Inputs{}, URLs: []string{"http://10.0.1.77:6443", c.PublicURL("legacy", 6443)}}

	s.Continues(Inputs{"adopt": "legacy"}, "change_protection", "PUT load_balancers", "PUT load_balancers")
	s.Continues(Inputs{"adopt": nil})
}

func TestTrafficContinuesWhenTheCloudControllerIsRelieved(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithProbesEvery(QuickProbes), WithNodes(0, 2))
	c.ListenOn(80, 443, 30080)
	s := c.Serve(HandedOver(nil), "http://10.0.1.253")
	c.ServeAsController(IngressName, "service")

	kept := []Inputs{{"listenPort": 80, "destinationPort": 30080}}
	s.Continues(Inputs{"cloudControllerManaged": nil, "services": kept}, "change_protection", "add_target", "add_service", "update_service")
}

func TestDefaultsDoNotRedirectAPortThatSomeoneElseOpened(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	s := c.NewStack()
	s.Declare(HandedOver(nil))
	s.Up()
	c.ServeAsController(IngressName, "service")
	proxied := Forwarding(8080, 8080)
	proxied.Protocol, proxied.Proxyprotocol = "http", new(true)
	_, _, err := c.Client().LoadBalancer.AddService(t.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancer(IngressName).ID}, proxied)
	require.NoError(t, err)

	s.Declare(Inputs{"role": "ingress", "services": ListeningOn(8080)})
	s.AssertRefused("port 80 was opened by someone else", "destinationPort: 30080 and proxyProtocol: false", `protocol: "http", destinationPort: 8080 and proxyProtocol: true`)

	kept := []Inputs{
		{"listenPort": 80, "destinationPort": 30080}, {"listenPort": 8080, "protocol": "http", "proxyProtocol": true},
	}
	s.Declare(Inputs{"role": "ingress", "services": kept})
	s.Up()
	assert.Equal(t, 30080, c.LoadBalancer(IngressName).ServiceOn(80).DestinationPort)
}

// This also shows that the requests of the other tests would notice.
func TestAChangeThatInterruptsOrEndsTrafficSparesTheRest(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithProbesEvery(slowProbes))
	c.ListenOn(6443, 8000, 9000)
	c.AddZone("example.com")
	s := c.Serve(Inputs{"services": ListeningOn(8000), "hostname": "old.example.com", "dnsZone": "example.com"}, privateAPI)

	s.Breaks("http://10.0.1.254:8000", Inputs{"services": []Inputs{{"listenPort": 8000, "protocol": "http"}}}, "interrupts its traffic",
		TrialBegins, TrialEnds, "delete_service", "add_service")
	c.AwaitAnswers("http://10.0.1.254:8000")

	port := s.Breaks("http://10.0.1.254:8000", Inputs{"services": ListeningOn(9000)}, "port 8000 is no longer served", "add_service", "delete_service")
	assert.True(t, port.Down, port)

	name := s.Breaks("http://old.example.com:6443", Inputs{"hostname": "new.example.com"}, "old.example.com is no longer declared",
		"change_dns_ptr", "change_dns_ptr", "POST zones", "POST zones", "DELETE zones", "DELETE zones")
	assert.True(t, name.Down, name)

	public := s.Breaks(c.PublicURL(APIName, 6443), Inputs{"publicInterface": false}, "interrupts all traffic to the public addresses",
		"disable_public_interface", "change_dns_ptr", "change_dns_ptr", "set_records", "DELETE zones")
	assert.True(t, public.Down, public)

	s.URLs = append(s.URLs, "http://new.example.com:6443")
	s.Continues(Inputs{"publicInterface": nil},
		"enable_public_interface", "change_dns_ptr", "change_dns_ptr", "set_records", "POST zones")
}
