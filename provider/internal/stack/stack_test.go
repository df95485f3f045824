package stack_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

func TestOnlyThisPackagesPoolHasMembers(t *testing.T) {
	for parents, want := range map[string]bool{
		"hcloudx:index:ClusterLoadBalancerPool$":                  true,
		"my:index:Cluster$hcloudx:index:ClusterLoadBalancerPool$": true,
		"my:index:NodePool$":                                      false,
		"":                                                        false,
	} {
		urn := resource.URN("urn:pulumi:dev::project::" + parents + "hcloudx:index:ClusterLoadBalancer::api")
		assert.Equal(t, want, stack.IsChildOf(urn, "ClusterLoadBalancerPool"), parents)
	}
}
