package tests_test

import (
	"net/http"
	"sync"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// remedyForAForgottenRole adopts an ingress with no role, and then with the inputs that leave it with these ports.
func remedyForAForgottenRole(name string, remedy inputs, ports ...int) remedyCase {
	return remedyCase{
		name: name, quotes: []string{"would publish the Kubernetes API"}, scene: []sceneOption{withNodes(1, 2)},
		follow: func(r *remedyRun) {
			r.c.addForeignIngress()
			r.mistake(inputs{"adopt": ingressName})
			r.deploy(merged(remedy, inputs{"adopt": ingressName}))
			assert.Equal(r, ports, r.c.loadBalancer(ingressName).ports())
		},
	}
}

func remedyForPublicTargets(name string, private bool, route string) remedyCase {
	return remedyCase{
		name: name, quotes: []string{"to adopt is in no network"},
		follow: func(r *remedyRun) {
			r.c.addForeign(foreign{LoadBalancer: simulator.LoadBalancer{Name: apiName}, selectors: []string{defaultSelector}, publicTargets: true})
			r.mistake(inputs{"adopt": apiName})
			effects := r.c.effectsOf(func() { r.deploy(inputs{"adopt": apiName, "privateTargets": private}) })
			if !private {
				assertNothingTakenOff(r.T, effects)
			}
			assert.Equal(r, "10.0.1.254", r.api().privateIP())
			assert.Equal(r, []string{route + " " + defaultSelector}, r.api().targetRoutes())
		},
	}
}

var remediesForAdoption = []remedyCase{
	remedyForAForgottenRole("set the role", inputs{"role": "ingress"}, 80, 443, 8080),
	remedyForAForgottenRole("do without the default services", inputs{"defaultServices": false}, 80, 443, 8080),
	remedyForAForgottenRole("list the API's port", inputs{"services": listeningOn(6443)}, 80, 443, 6443, 8080),
	remedyForPublicTargets("leave the targets public", false, "public"),
	remedyForPublicTargets("accept the interruption", true, "private"),
	{
		name: "add an alias", quotes: []string{"belongs to load balancer"},
		follow: func(r *remedyRun) {
			r.deploy(nil)
			r.declareAll(resources{"kube": r.c.component(nil)})
			r.failsWith(r.tryPreview())
			r.declareAll(resources{"kube": withOptions(r.c.component(nil), inputs{"aliases": []inputs{{"name": "api"}}})})
			r.upChangesNothing()
		},
	},
	{
		name: "adopt first, and move afterwards", quotes: []string{"to adopt is in subnet", "to adopt is at"}, scene: remedyTwoSubnets,
		follow: func(r *remedyRun) {
			r.c.AddLoadBalancer(simulator.LoadBalancer{Name: apiName, Network: r.c.network, IP: "10.0.1.77"})
			moved := inputs{"adopt": apiName, "subnetId": r.c.subnet("10.0.2.0/24"), "privateIp": "10.0.2.78"}
			r.mistake(inputs{"adopt": apiName, "privateIp": "10.0.1.78"})
			r.mistake(moved)
			r.deploy(inputs{"adopt": apiName, "subnetId": nil})
			r.deploy(moved)
			r.c.assertServesAPI("10.0.2.78")
		},
	},
	{
		name: "destroy the stack that began it", quotes: []string{"was begun by another ClusterLoadBalancer"},
		follow: func(r *remedyRun) {
			other := r.c.stack()
			other.declare(nil)
			other.upLosingReplies("/load_balancers")
			r.mistake(inputs{"adopt": apiName})
			other.destroy()
			assert.Empty(r, r.c.LoadBalancers())
			r.deploy(nil)
			r.c.assertServesAPI("10.0.1.254")
		},
	},
}

var remediesForNames = []remedyCase{
	{
		name:   "create the zone, delete the CNAME and use another name",
		quotes: []string{"has no DNS zone", "already has a record of type CNAME", "that is not this component's, and points to"},
		follow: func(r *remedyRun) {
			in := merged(named, inputs{"additionalHostnames": []string{"taken.example.com"}})
			r.mistake(in)
			zone := r.c.AddZone("example.com")
			r.c.addRecord(zone, "api", "CNAME", "example.org.")
			r.c.addRecord(zone, "taken", "A", "192.0.2.1")
			r.mistake(in)

			r.accepted(r.c.Client().Zone.DeleteRRSet(r.Context(), &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: "api", Type: "CNAME"}))
			r.deploy(merged(named, inputs{"additionalHostnames": []string{"free.example.com"}}))
			want := pointingTo([]string{"api", "free"}, r.api())
			want["taken A"] = []string{"192.0.2.1"}
			assert.Equal(r, want, r.c.records(zone))
		},
	},
	{
		name: "depend on the stack's own zone", quotes: []string{"has no DNS zone"},
		follow: func(r *remedyRun) {
			zone := sandbox.Resource{Type: "hcloud:index/zone:Zone", Properties: inputs{"name": "example.com", "mode": "primary"}}
			r.declareAll(resources{"zone": zone, "api": r.c.component(named)})
			r.failsWith(r.tryPreview())
			r.declareAll(resources{"zone": zone, "api": dependingOn(r.c.component(named), "zone")})
			r.up("--skip-preview=false")
			assert.Contains(r, r.c.contents(), "record api A: "+apiName)
		},
	},
	{
		name:   "take a name that someone else took meanwhile",
		quotes: []string{"has another owner, and lacks the right addresses", "has passed to another owner, so it is left alone"},
		follow: func(r *remedyRun) {
			zone := r.c.AddZone("example.com")
			in := merged(named, inputs{"additionalHostnames": []string{"www.example.com"}})
			takes := merged(in, inputs{"overwriteDns": true})
			r.c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/load_balancers", Before: func() { r.c.addRecord(zone, "www", "A", "192.0.2.1") }})
			r.declare(in)
			r.failsWith(r.tryUp())
			r.deploy(takes)
			want := pointingTo([]string{"api", "www"}, r.api())
			assert.Equal(r, want, r.c.records(zone))

			r.accepted(r.c.Client().Zone.DeleteRRSet(r.Context(), &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: "api", Type: "A"}))
			r.c.addRecord(zone, "api", "A", "192.0.2.1")
			r.hears(r.deploy(in))
			r.deploy(takes)
			assert.Equal(r, want, r.c.records(zone))
		},
	},
	{
		name: "shrink a pool again after its old address came back", quotes: []string{"still points to load balancer"}, scene: []sceneOption{withNodes(0, 1)},
		follow: func(r *remedyRun) {
			zone := r.c.AddZone("example.com")
			r.declarePool(nil)
			r.up()
			r.declarePool(inputs{"locations": []string{"nbg1"}})
			old := r.c.loadBalancer("prod-ingress-fsn1")
			// The run reads the old load balancer only once it has changed the records.
			r.c.Inject(simulator.Fault{Method: http.MethodGet, Path: "/load_balancers/" + idText(old.ID), Times: -1, Before: sync.OnceFunc(func() {
				back := hcloud.ZoneRRSetAddRecordsOpts{Records: []hcloud.ZoneRRSetRecord{{Value: old.PublicNet.IPv4.IP}}}
				_, _, err := r.c.Client().Zone.AddRRSetRecords(r.Context(), &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: "@", Type: "A"}, back)
				assert.NoError(r, err)
			})})
			r.failsWith(r.tryUp())
			assert.Equal(r, []int{80, 443}, r.c.loadBalancer("prod-ingress-fsn1").ports())
			r.up()
			assert.Len(r, r.c.LoadBalancers(), 1)
			assert.Equal(r, pointingTo(poolNames, r.c.loadBalancer("prod-ingress-nbg1")), r.c.records(zone))
		},
	},
}
