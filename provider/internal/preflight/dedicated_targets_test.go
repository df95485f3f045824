package preflight_test

import (
	"testing"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
)

func TestACloudServersAddressIsRefusedAsATargetWhateverTheComponentWaitsFor(t *testing.T) {
	c := plantest.NewCluster(t, 3, 0)
	c.Stack.DependenciesPending = true

	c.AssertRefused(inputs{"targetIps": []string{c.Servers()[0].PrivateNet[0].IP}}, "give cloud servers in serverIds")
}
