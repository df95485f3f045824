package preflight_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestDefaultsDoNotRedirectAPortThatSomeoneElseOpened(t *testing.T) {
	c := plantest.NewCluster(t, 0, 1)
	lb := c.Deploy(inputs{"role": "ingress", "cloudControllerManaged": true})
	c.AddTarget(lb.ID, spec.Target{Kind: spec.ServerTarget, Value: spec.FormatID(c.Workers[0]), Private: true})
	c.Must(c.Client().LoadBalancer.AddService(t.Context(), lb, hcloud.LoadBalancerAddServiceOpts{
		Protocol: "http", ListenPort: new(8080), DestinationPort: new(8080), Proxyprotocol: new(true),
	}))
	declaring := func(service inputs) inputs {
		return inputs{"role": "ingress", "services": []inputs{plantest.Merged(inputs{"listenPort": 8080}, service)}}
	}

	for _, incomplete := range []inputs{nil, {"proxyProtocol": true}, {"protocol": "http"}} {
		c.AssertRefused(declaring(incomplete), "port 8080 was opened by someone else",
			`protocol: "http", destinationPort: 8080 and proxyProtocol: true`)
	}
	c.Plan(declaring(inputs{"protocol": "http", "proxyProtocol": true}))
}
