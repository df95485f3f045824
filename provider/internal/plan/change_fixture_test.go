package plan_test

import (
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

type inputs = plantest.Inputs

// change deploys from, and returns the plan for to. The cluster has three control planes and a worker, and the pools
// "a" and "b" of 13 servers each, which do not fit an lb11 side by side. All are healthy.
func change(t *testing.T, from, to inputs) *plan.Plan {
	t.Helper()
	c := plantest.NewCluster(t, 3, 1, "10.0.1.0/24", "10.0.2.0/24")
	for i := range 13 {
		c.AddNodes("a", fmt.Sprint("a-", i))
		c.AddNodes("b", fmt.Sprint("b-", i))
	}
	c.AddDedicatedServer("203.0.113.7")
	c.Deploy(from)
	return planned(c, to)
}

// planned returns a plan, whether or not preflight would accept it.
func planned(c *plantest.Cluster, in inputs) *plan.Plan {
	c.T.Helper()
	made, report, err := plan.Make(c.T.Context(), c.Request(in))
	require.NoError(c.T, err)
	require.NoError(c.T, report.Err())
	return &made
}

func ports(ports ...int) inputs { return inputs{"services": plantest.ListeningOn(ports...)} }

func selecting(selectors ...string) inputs { return inputs{"labelSelectors": selectors} }

func services(ports ...int) spec.Parts { return slice.Map(ports, spec.ServiceOn) }

func selector(text string) spec.Parts { return spec.Parts{plantest.Selector(text).Part()} }

// on8080 declares a service on port 8080 with more fields.
func on8080(more inputs) inputs {
	return inputs{"services": []inputs{plantest.Merged(inputs{"listenPort": 8080}, more)}}
}
