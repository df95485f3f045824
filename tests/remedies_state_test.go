package tests_test

import (
	"net/http"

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
			r.failsWith(r.tryDestroy())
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
			r.failsWith(r.tryPreview())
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
			r.failsWith(r.tryPreview(replace...))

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
			r.failsWith(r.tryUp())
			r.up("--refresh")
			r.c.assertServesAPI("10.0.1.100")

			r.c.Inject(simulator.Fault{Method: http.MethodDelete, Path: oneLoadBalancer, FailAction: true, Times: -1})
			r.failsWith(r.tryDestroy())
			r.c.ClearFaults()
			r.destroy()
			assert.Empty(r, r.c.LoadBalancers())
		},
	},
	{
		name: "destroy without running the program", quotes: []string{"has no DNS zone"},
		follow: func(r *remedyRun) {
			r.deploy(nil)
			r.declare(named)
			r.failsWith(r.tryDestroy("--run-program"))
			r.destroy()
			assert.Empty(r, r.c.LoadBalancers())
		},
	},
}
