package tests_test

import (
	"net/http"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var remediesForState = []remedyCase{
	{
		name: "lift protection", quotes: []string{"replaces the load balancer, which is protected", "is protected against deletion"},
		follow: func(r *remedyRun) {
			r.deploy(inputs{"deleteProtection": true})
			r.mistake(inputs{"deleteProtection": true, "location": "nbg1"})
			r.deploy(inputs{"deleteProtection": false})
			r.deploy(inputs{"deleteProtection": false, "location": "nbg1"})
			assert.Equal(r, "nbg1", r.api().Location.Name)

			r.c.protect(apiName)
			r.failsWith(r.Destroy(r.Context()))
			r.up("--refresh")
			r.destroy()
			assert.Empty(r, r.c.LoadBalancers())
		},
	},
	{
		name: "remove the protect option", quotes: []string{"option forbids"},
		follow: func(r *remedyRun) {
			protected, public := inputs{"protect": true}, inputs{"privateTargets": false}
			r.declareAll(resources{"api": withOptions(r.c.component(nil), protected)})
			r.up()
			r.declareAll(resources{"api": withOptions(r.c.component(public), protected)})
			r.failsWith(r.Preview(r.Context()))
			r.deploy(nil)
			r.deploy(public)
			assert.Equal(r, []string{"public " + defaultSelector}, r.api().targetRoutes())
		},
	},
	{
		name: "turn auto_delete off", quotes: []string{"has auto_delete"},
		follow: func(r *remedyRun) {
			ip := r.c.addLoadBalancerOnPrimaryIP()
			r.up(r.transformed(inputs{"adopt": apiName, "primaryIpv4Id": idText(ip.ID)}, hidePrimaryIPs))
			old := r.api()
			r.c.setAutoDelete(ip, true)
			replace := []string{"--replace", apiURN, r.transformed(inputs{"primaryIpv4Id": idText(ip.ID)}, hidePrimaryIPs)}
			r.failsWith(r.Preview(r.Context(), replace...))

			r.c.setAutoDelete(ip, false)
			r.up(replace...)
			assert.NotEqual(r, old.ID, r.api().ID)
			kept, _, err := r.c.Client().PrimaryIP.GetByID(r.Context(), ip.ID)
			require.NoError(r, err)
			assert.NotNil(r, kept)
		},
	},
	{
		name: "refresh, and delete again", quotes: []string{"the load balancer no longer exists", "is still there, and is billed"},
		follow: func(r *remedyRun) {
			r.deploy(nil)
			r.c.deleteAtConsole(r.api())
			r.declare(inputs{"privateIp": "10.0.1.100"})
			r.failsWith(r.Up(r.Context()))
			r.up("--refresh")
			r.c.assertServesAPI("10.0.1.100")

			r.c.Inject(simulator.Fault{Method: http.MethodDelete, Path: oneLoadBalancer, FailAction: true, Times: -1})
			r.failsWith(r.Destroy(r.Context()))
			r.c.ClearFaults()
			r.destroy()
			assert.Empty(r, r.c.LoadBalancers())
		},
	},
	{
		name: "remove adopt before a replacement", quotes: []string{"while adopt is set", "previously-imported resources"},
		follow: func(r *remedyRun) {
			old := r.c.AddLoadBalancer(simulator.LoadBalancer{Name: apiName, Network: r.c.network, IP: "10.0.1.77"})
			r.deploy(inputs{"adopt": apiName})
			r.failsWith(r.Preview(r.Context(), "--replace", apiURN))
			r.failsWith(r.Up(r.Context(), "--replace", apiURN))
			r.deploy(nil)
			r.up("--replace", apiURN)
			assert.NotEqual(r, old, r.api().ID)
			r.c.assertServesAPI("10.0.1.77")
		},
	},
	{
		name: "forget a service whose replacement was not recorded", quotes: []string{"previously-imported resources"},
		follow: func(r *remedyRun) {
			service := string(r.deploy(inputs{"deleteProtection": true}).StepsOf(serviceType)[0].URN)
			r.accepted(r.c.Client().LoadBalancer.DeleteService(r.Context(), &hcloud.LoadBalancer{ID: r.api().ID}, 6443))
			r.upLosingReplies(anyNewService, "--replace", service)
			r.failsWith(r.Up(r.Context(), "--refresh"))

			r.succeeded(r.stack.Run(r.Context(), "state", "delete", "--yes", "--force", "--target-dependents", service))
			assert.NotContains(r, strings.Join(r.c.writesDuring(func() { r.up() }), "\n"), "_service")
			r.c.assertServesAPI("10.0.1.254")
		},
	},
	{
		name: "take back a certificate that the state has lost", quotes: []string{"cannot be made twice"},
		follow: func(r *remedyRun) {
			r.c.AddZone("example.com")
			certificate := r.deploy(secured).StepsOf("hcloud:index/managedCertificate:ManagedCertificate")[0].URN
			r.succeeded(r.stack.Run(r.Context(), "state", "delete", "--yes", "--target-dependents", string(certificate)))
			r.failsWith(r.Up(r.Context()))

			writes := r.c.writesDuring(func() { r.deploy(merged(secured, inputs{"adopt": idText(r.api().ID)})) })
			assert.NotRegexp(r, "certificates|_service|remove|detach", strings.Join(writes, "\n"))
			r.destroy()
			certificates, err := r.c.Client().Certificate.All(r.Context())
			require.NoError(r, err)
			assert.Empty(r, certificates)
		},
	},
	{
		name: "destroy without running the program", quotes: []string{"has no DNS zone"},
		follow: func(r *remedyRun) {
			r.deploy(nil)
			r.declare(named)
			r.failsWith(r.Destroy(r.Context(), "--run-program"))
			r.destroy()
			assert.Empty(r, r.c.LoadBalancers())
		},
	},
}
