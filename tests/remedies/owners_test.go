package remedies_test

import (
	"net/http"
	"sync"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// remedyForAForgottenRole adopts an ingress with no role, and then with the inputs that leave it with these ports.
func remedyForAForgottenRole(name string, remedy Inputs, ports ...int) remedyCase {
	return remedyCase{
		name: name, quotes: []string{"would publish the Kubernetes API"}, scene: []SceneOption{WithNodes(1, 2)},
		follow: func(r *remedyRun) {
			r.c.AddForeignIngress()
			r.mistake(Inputs{"adopt": IngressName})
			r.deploy(Merged(remedy, Inputs{"adopt": IngressName}))
			assert.Equal(r, ports, r.c.LoadBalancer(IngressName).Ports())
		},
	}
}

func remedyForPublicTargets(name string, private bool, route string) remedyCase {
	return remedyCase{
		name: name, quotes: []string{"to adopt is in no network"},
		follow: func(r *remedyRun) {
			r.c.AddForeign(Foreign{LoadBalancer: simulator.LoadBalancer{Name: APIName}, Selectors: []string{DefaultSelector}, PublicTargets: true})
			r.mistake(Inputs{"adopt": APIName})
			effects := r.c.EffectsOf(func() { r.deploy(Inputs{"adopt": APIName, "privateTargets": private}) })
			if !private {
				AssertNothingTakenOff(r.T, effects)
			}
			assert.Equal(r, "10.0.1.254", r.api().PrivateIP())
			assert.Equal(r, []string{route + DefaultSelector}, r.api().Routes())
		},
	}
}

var remediesForAdoption = []remedyCase{
	remedyForAForgottenRole("set the role", Inputs{"role": "ingress"}, 80, 443, 8080),
	remedyForAForgottenRole("do without the default services", Inputs{"defaultServices": false}, 80, 443, 8080),
	remedyForAForgottenRole("list the API's port", Inputs{"services": ListeningOn(6443)}, 80, 443, 6443, 8080),
	remedyForPublicTargets("leave the targets public", false, ""),
	remedyForPublicTargets("accept the interruption", true, "private "),
	{
		name: "add an alias", quotes: []string{"belongs to load balancer"},
		follow: func(r *remedyRun) {
			r.deploy(nil)
			r.DeclareAll(Resources{"kube": r.c.Component(nil)})
			r.failsWith(r.TryPreview())
			r.DeclareAll(Resources{"kube": WithOptions(r.c.Component(nil), Inputs{"aliases": []Inputs{{"name": "api"}}})})
			r.UpChangesNothing()
		},
	},
	{
		name: "adopt first, and move afterwards", quotes: []string{"to adopt is in subnet", "to adopt is at"}, scene: remedyTwoSubnets,
		follow: func(r *remedyRun) {
			r.c.AddLoadBalancer(simulator.LoadBalancer{Name: APIName, Network: r.c.Network, IP: "10.0.1.77"})
			moved := Inputs{"adopt": APIName, "subnetId": r.c.Subnet("10.0.2.0/24"), "privateIp": "10.0.2.78"}
			r.mistake(Inputs{"adopt": APIName, "privateIp": "10.0.1.78"})
			r.mistake(moved)
			r.deploy(Inputs{"adopt": APIName, "subnetId": nil})
			r.deploy(moved)
			r.c.AssertServesAPI("10.0.2.78")
		},
	},
	{
		name: "destroy the stack that began it", quotes: []string{"was begun by another ClusterLoadBalancer"},
		follow: func(r *remedyRun) {
			other := r.c.NewStack()
			other.Declare(nil)
			other.UpLosingReplies("/load_balancers")
			r.mistake(Inputs{"adopt": APIName})
			other.Destroy()
			assert.Empty(r, r.c.LoadBalancers())
			r.deploy(nil)
			r.c.AssertServesAPI("10.0.1.254")
		},
	},
}

var remediesForNames = []remedyCase{
	{
		name:   "create the zone, delete the CNAME and use another name",
		quotes: []string{"has no DNS zone", "already has a record of type CNAME", "that is not this component's, and points to"},
		follow: func(r *remedyRun) {
			in := Merged(Named, Inputs{"additionalHostnames": []string{"taken.example.com"}})
			r.mistake(in)
			zone := r.c.AddZone("example.com")
			r.c.AddRecord(zone, "api", "CNAME", "example.org.")
			r.c.AddRecord(zone, "taken", "A", "192.0.2.1")
			r.mistake(in)

			r.accepted(r.c.Client().Zone.DeleteRRSet(r.Context(), &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: "api", Type: "CNAME"}))
			r.deploy(Merged(Named, Inputs{"additionalHostnames": []string{"free.example.com"}}))
			want := PointingTo([]string{"api", "free"}, r.api())
			want["taken A"] = []string{"192.0.2.1"}
			assert.Equal(r, want, r.c.Records(zone))
		},
	},
	{
		name: "depend on the stack's own zone", quotes: []string{"has no DNS zone"},
		follow: func(r *remedyRun) {
			zone := sandbox.Resource{Type: "hcloud:index/zone:Zone", Properties: Inputs{"name": "example.com", "mode": "primary"}}
			r.DeclareAll(Resources{"zone": zone, "api": r.c.Component(Named)})
			r.failsWith(r.TryPreview())
			r.DeclareAll(Resources{"zone": zone, "api": DependingOn(r.c.Component(Named), "zone")})
			r.Up("--skip-preview=false")
			assert.Contains(r, r.c.Contents(), "record api A: "+APIName)
		},
	},
	{
		name:   "take a name that someone else took meanwhile",
		quotes: []string{"has another owner, and lacks the right addresses", "has passed to another owner, so it is left alone"},
		follow: func(r *remedyRun) {
			zone := r.c.AddZone("example.com")
			in := Merged(Named, Inputs{"additionalHostnames": []string{"www.example.com"}})
			takes := Merged(in, Inputs{"overwriteDns": true})
			r.c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/load_balancers", Before: func() { r.c.AddRecord(zone, "www", "A", "192.0.2.1") }})
			r.Declare(in)
			r.failsWith(r.TryUp())
			r.deploy(takes)
			want := PointingTo([]string{"api", "www"}, r.api())
			assert.Equal(r, want, r.c.Records(zone))

			r.accepted(r.c.Client().Zone.DeleteRRSet(r.Context(), &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: "api", Type: "A"}))
			r.c.AddRecord(zone, "api", "A", "192.0.2.1")
			r.hears(r.deploy(in))
			r.deploy(takes)
			assert.Equal(r, want, r.c.Records(zone))
		},
	},
	{
		name: "shrink a pool again after its old address came back", quotes: []string{"still points to load balancer"}, scene: []SceneOption{WithNodes(0, 1)},
		follow: func(r *remedyRun) {
			zone := r.c.AddZone("example.com")
			r.DeclarePool(nil)
			r.Up()
			r.DeclarePool(Inputs{"locations": []string{"nbg1"}})
			old := r.c.LoadBalancer("prod-ingress-fsn1")
			// The run reads the old load balancer only once it has changed the records.
			r.c.Inject(simulator.Fault{Method: http.MethodGet, Path: "/load_balancers/" + IDText(old.ID), Times: -1, Before: sync.OnceFunc(func() {
				back := hcloud.ZoneRRSetAddRecordsOpts{Records: []hcloud.ZoneRRSetRecord{{Value: old.PublicNet.IPv4.IP}}}
				_, _, err := r.c.Client().Zone.AddRRSetRecords(r.Context(), &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: "@", Type: "A"}, back)
				assert.NoError(r, err)
			})})
			r.failsWith(r.TryUp())
			assert.Equal(r, []int{80, 443}, r.c.LoadBalancer("prod-ingress-fsn1").Ports())
			r.Up()
			assert.Len(r, r.c.LoadBalancers(), 1)
			assert.Equal(r, PointingTo(PoolNames, r.c.LoadBalancer("prod-ingress-nbg1")), r.c.Records(zone))
		},
	},
}
