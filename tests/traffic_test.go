package tests_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests hold the table in docs/changes.md to its word, with steady requests during each change.

const (
	quickProbes = 100 * time.Millisecond
	// slowProbes leave the engine time to remove the old targets before the new ones are healthy.
	slowProbes = 450 * time.Millisecond

	privateAPI = "http://10.0.1.254:6443"
)

func (c *cluster) publicURL(name string, port int) string {
	return fmt.Sprintf("http://%s:%d", c.loadBalancer(name).PublicNet.IPv4.IP, port)
}

func TestTrafficContinuesWhileSettingsChange(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withProbesEvery(quickProbes))
	c.listenOn(6443)
	zone := c.AddZone("example.com")
	s := c.serve(inputs{"hostname": "api.example.com", "dnsZone": "example.com", "privateIp": "10.0.1.254", "location": "fsn1"},
		privateAPI, "http://api.example.com:6443")

	s.continues(inputs{"name": "kube", "labels": inputs{"team": "web"}, "algorithm": "least_connections", "deleteProtection": true, "type": "lb21"},
		"PUT load_balancers", "PUT load_balancers", "change_algorithm", "change_protection", "change_type")
	s.continues(inputs{"name": nil, "labels": nil, "algorithm": nil, "deleteProtection": nil, "type": nil},
		"PUT load_balancers", "PUT load_balancers", "change_algorithm", "change_protection", "change_type")
	s.continues(inputs{
		"privateIp": nil, "location": nil, "excludeIps": []string{"10.0.1.254"}, "dnsZone": idText(zone), "waitForHealthy": inputs{"minTargets": 3},
	})

	api := c.component(s.in)
	s.declareAll(resources{"kube": withOptions(api, inputs{"aliases": []inputs{{"name": "api"}}})})
	s.upLosingNothing("a new name with an alias")
	s.declareAll(resources{
		"group": sandbox.Resource{Type: "hcloud:index/placementGroup:PlacementGroup", Properties: inputs{"name": "group", "type": "spread"}},
		"kube":  withOptions(api, inputs{"parent": "${group}", "aliases": []inputs{{"noParent": true}}}),
	})
	s.upLosingNothing("a new parent with an alias", "POST placement_groups")
}

func TestTrafficContinuesWhileEveryTargetIsSwapped(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withProbesEvery(slowProbes), withNodes(1, 0))
	c.listenOn(6443)
	c.addPool("a", 2)
	b := c.addPool("b", 2)
	c.AddDedicatedServer("203.0.113.7")
	c.AddDedicatedServer("203.0.113.8")
	s := c.serve(nil, privateAPI)

	s.continues(inputs{"labelSelectors": []string{"pool=a"}}, "add_target", "remove_target")
	c.awaitAnswers(privateAPI, "a-1", "a-2")

	s.continues(inputs{"labelSelectors": nil, "serverIds": idTexts(b[0]), "waitForHealthy": inputs{}}, "add_target", "remove_target")
	s.continues(inputs{"serverIds": idTexts(b[1]), "waitForHealthy": nil}, "add_target", "remove_target")

	// The simulator sends no request to an IP target, so these only come and go beside a server.
	s.continues(inputs{"targetIps": []string{"203.0.113.7"}}, "add_target")
	s.continues(inputs{"targetIps": []string{"203.0.113.8"}}, "add_target", "remove_target")
	c.awaitAnswers(privateAPI, "b-2")
}

func TestTrafficContinuesOnThePortsThatNewDefaultsKeep(t *testing.T) {
	t.Parallel()
	const kept = "http://10.0.1.254:8080"
	c := newCluster(t, withProbesEvery(slowProbes), withNodes(1, 1))
	c.listenOn(80, 443, 6443, 8080, 9345)
	for _, role := range []string{"control-plane", "worker"} {
		c.AddServer(simulator.Server{Name: "next-" + role, Network: c.network, Labels: map[string]string{"cluster": "next", "role": role}})
	}
	s := c.serve(inputs{"distribution": "kubeadm", "services": listeningOn(8080)}, kept, privateAPI)

	s.continues(inputs{"distribution": "rke2"}, "add_service")
	s.continues(inputs{"clusterName": "next"}, "PUT load_balancers", "PUT load_balancers", "add_target", "remove_target")
	c.awaitAnswers(kept, "next-control-plane")

	s.urls = []string{kept}
	s.breaks(privateAPI, inputs{"role": "ingress", "distribution": nil}, "port 6443 is no longer served",
		"PUT load_balancers", "PUT load_balancers", "add_service", "add_service", "add_target", "delete_service", "delete_service", "remove_target")
	c.awaitAnswers(kept, "next-worker")

	s.continues(inputs{"includeControlPlanes": true}, "add_target")
	c.awaitAnswers(kept, "next-worker", "next-control-plane")
	s.breaks("http://10.0.1.254", inputs{"includeControlPlanes": nil, "defaultServices": false}, "port 80 is no longer served",
		"remove_target", "delete_service", "delete_service")
}

func TestTrafficContinuesWhileAServiceIsUpdated(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withProbesEvery(quickProbes), withNodes(0, 2))
	c.listenOn(443, 8080, 30080, 30254)
	c.AddZone("example.com")
	services := func(tcp, https inputs) inputs {
		tcp["listenPort"], https["listenPort"], https["protocol"] = 8080, 443, "https"
		return inputs{"role": "ingress", "defaultServices": false, "services": []inputs{tcp, https}}
	}
	first, second := idTexts(c.AddCertificate("first")), idTexts(c.AddCertificate("second"))
	s := c.serve(services(inputs{}, inputs{"certificateIds": first}), "http://10.0.1.253:8080", "https://10.0.1.253")

	check := inputs{
		"protocol": "http", "port": 30254, "interval": 30, "timeout": 20, "retries": 2, "tls": true,
		"path": "/healthz", "domain": "example.com", "response": "worker", "statusCodes": []string{"200"},
	}
	s.continues(services(
		inputs{"destinationPort": 30080, "proxyProtocol": true, "healthCheck": check},
		inputs{
			"destinationPort": 30080, "proxyProtocol": true, "healthCheck": check, "certificateIds": second,
			"http": inputs{"stickySessions": true, "cookieName": "route", "cookieLifetime": 600, "timeoutIdle": 120},
		},
	), "update_service", "update_service")
	s.continues(services(inputs{}, inputs{"managedCertificateDomains": []string{"a.example.com"}}),
		"POST certificates", "update_service", "update_service")
	s.continues(services(inputs{}, inputs{"managedCertificateDomains": []string{"b.example.com"}, "http": inputs{"redirectHttp": true}}),
		"POST certificates", "update_service", "DELETE certificates")

	redirect := s.breaks("http://10.0.1.253", services(inputs{}, inputs{"certificateIds": first}), "interrupts traffic on port 80",
		"update_service", "DELETE certificates")
	assert.True(t, redirect.Down, redirect)
}

func TestTrafficContinuesThroughAnAdoption(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withProbesEvery(quickProbes))
	c.listenOn(6443)
	c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.network, IP: "10.0.1.77"},
		services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443)},
		selectors:    []string{defaultSelector}, publicTargets: true,
	})
	s := &liveStack{c.stack(), inputs{}, []string{"http://10.0.1.77:6443", c.publicURL("legacy", 6443)}}

	s.continues(inputs{"adopt": "legacy"}, "PUT load_balancers", "PUT load_balancers")
	s.continues(inputs{"adopt": nil})
}

func TestTrafficContinuesWhenTheCloudControllerIsRelieved(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withProbesEvery(quickProbes), withNodes(0, 2))
	c.listenOn(80, 443, 30080)
	s := c.serve(handedOver(nil), "http://10.0.1.253")
	c.serveAsController(ingressName, "service")

	s.continues(inputs{"cloudControllerManaged": nil}, "change_protection", "add_target", "update_service", "add_service")
}

// This also shows that the requests of the other tests would notice.
func TestAChangeThatInterruptsOrEndsTrafficSparesTheRest(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withProbesEvery(slowProbes))
	c.listenOn(6443, 8000, 9000)
	c.AddZone("example.com")
	s := c.serve(inputs{"services": listeningOn(8000), "hostname": "old.example.com", "dnsZone": "example.com"}, privateAPI)

	s.breaks("http://10.0.1.254:8000", inputs{"services": []inputs{{"listenPort": 8000, "protocol": "http"}}}, "interrupts its traffic",
		"delete_service", "add_service")
	c.awaitAnswers("http://10.0.1.254:8000")

	port := s.breaks("http://10.0.1.254:8000", inputs{"services": listeningOn(9000)}, "port 8000 is no longer served", "add_service", "delete_service")
	assert.True(t, port.Down, port)

	name := s.breaks("http://old.example.com:6443", inputs{"hostname": "new.example.com"}, "old.example.com is no longer declared",
		"change_dns_ptr", "change_dns_ptr", "POST zones", "POST zones", "DELETE zones", "DELETE zones")
	assert.True(t, name.Down, name)

	public := s.breaks(c.publicURL(apiName, 6443), inputs{"publicInterface": false}, "interrupts all traffic to the public addresses",
		"disable_public_interface", "change_dns_ptr", "change_dns_ptr", "set_records", "DELETE zones")
	assert.True(t, public.Down, public)

	s.urls = append(s.urls, "http://new.example.com:6443")
	s.continues(inputs{"publicInterface": nil},
		"enable_public_interface", "change_dns_ptr", "change_dns_ptr", "set_records", "POST zones")
}
