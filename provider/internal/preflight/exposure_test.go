package preflight_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
)

func TestEveryRunThatMakesTheAPIPublicSaysSo(t *testing.T) {
	// Each step changes the load balancer that the steps before it declare.
	before := inputs{"name": "edge", "distribution": "k3s"}
	for i, step := range []struct {
		change inputs
		opens  bool
	}{
		{inputs{"role": "ingress"}, false},
		{inputs{"role": "combined"}, true},
		{inputs{"algorithm": "least_connections"}, false},
		{inputs{"publicInterface": false}, false},
		{inputs{"publicInterface": true}, true},
		{inputs{"services": []inputs{{"listenPort": 8443, "destinationPort": 6443}}}, true},
	} {
		c, after := plantest.NewCluster(t, 1, 1), plantest.Merged(before, step.change)
		if i > 0 {
			c.Deploy(before)
		}
		for _, report := range c.Reports(after) {
			require.NoError(t, report.Err())
			said := strings.Contains(fmt.Sprint(report.Notes), "the Kubernetes API will be public")
			assert.Equal(t, step.opens, said, step.change)
		}
		before = after
	}
}
