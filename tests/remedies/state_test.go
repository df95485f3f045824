package remedies_test

import (
	"net/http"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

var remediesForState = []remedyCase{
	{
		name: "lift protection", quotes: []string{"replaces the load balancer, which is protected", "is protected against deletion"},
		follow: func(r *remedyRun) {
			r.deploy(Inputs{"deleteProtection": true})
			r.mistake(Inputs{"deleteProtection": true, "location": "nbg1"})
			r.deploy(Inputs{"deleteProtection": false})
			r.deploy(Inputs{"deleteProtection": false, "location": "nbg1"})
			assert.Equal(r, "nbg1", r.api().Location.Name)

			r.c.Protect(APIName)
			r.failsWith(r.TryDestroy())
			r.Up("--refresh")
			r.Destroy()
			assert.Empty(r, r.c.LoadBalancers())
		},
	},
	{
		name: "remove the protect option", quotes: []string{"option forbids"},
		follow: func(r *remedyRun) {
			protected, public := Inputs{"protect": true}, Inputs{"privateTargets": false}
			r.DeclareAll(Resources{"api": WithOptions(r.c.Component(nil), protected)})
			r.Up()
			r.DeclareAll(Resources{"api": WithOptions(r.c.Component(public), protected)})
			r.failsWith(r.TryPreview())
			r.deploy(nil)
			r.deploy(public)
			assert.Equal(r, []string{DefaultSelector}, r.api().Routes())
		},
	},
	{
		name: "turn auto_delete off", quotes: []string{"has auto_delete"},
		follow: func(r *remedyRun) {
			ip := r.c.AddLoadBalancerOnPrimaryIP()
			r.Up(r.Transformed(Inputs{"adopt": APIName, "deleteProtection": false, "primaryIpv4Id": IDText(ip.ID)}, HidePrimaryIPs))
			old := r.api()
			r.c.SetAutoDelete(ip, true)
			replace := []string{"--replace", APIURN, r.Transformed(Inputs{"deleteProtection": false, "primaryIpv4Id": IDText(ip.ID)}, HidePrimaryIPs)}
			r.failsWith(r.TryPreview(replace...))

			r.c.SetAutoDelete(ip, false)
			r.Up(replace...)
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
			r.c.DeleteAtConsole(r.api())
			r.Declare(Inputs{"privateIp": "10.0.1.100"})
			r.failsWith(r.TryUp())
			r.Up("--refresh")
			r.c.AssertServesAPI("10.0.1.100")

			r.c.Inject(simulator.Fault{Method: http.MethodDelete, Path: OneLoadBalancer, FailAction: true, Times: -1})
			r.failsWith(r.TryDestroy())
			r.c.ClearFaults()
			r.Destroy()
			assert.Empty(r, r.c.LoadBalancers())
		},
	},
	{
		name: "destroy without running the program", quotes: []string{"has no DNS zone"},
		follow: func(r *remedyRun) {
			r.deploy(nil)
			r.Declare(Named)
			r.failsWith(r.TryDestroy("--run-program"))
			r.Destroy()
			assert.Empty(r, r.c.LoadBalancers())
		},
	},
}
