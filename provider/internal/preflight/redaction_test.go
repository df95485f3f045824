package preflight_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
)

func TestAHugeValueThatTheCloudLacksIsCutShortInARefusal(t *testing.T) {
	long := strings.Repeat("x", 20_000)
	in := inputs{"type": long, "location": long, "adopt": long}
	c := plantest.NewCluster(t, 3, 0)

	_, report := c.Check(run.New(nil), c.Request(in))

	require.Error(t, report.Err())
	require.Less(t, len(report.Err().Error()), len(long))
	plantest.AssertProblems(t, report, slices.Collect(maps.Keys(in))...)
}

func TestAMalformedSecretIsRefusedByItsPathAndNotShown(t *testing.T) {
	in := inputs{
		"clusterName": "numbat!", "excludeIps": []any{"10.0.1.77/28"}, "labels": inputs{"team": "dingo!"},
		"labelSelectors": []any{"quokka or koala"}, "hostname": "wombat example",
		"services": plantest.ListeningOn(70123),
	}
	for name, value := range in {
		in[name] = plantest.Secret(value)
	}

	for _, report := range plantest.NewCluster(t, 3, 0).Reports(in) {
		plantest.AssertProblems(t, report, "[secret]")
		for name := range in {
			assert.ErrorContains(t, report.Err(), "- "+name)
		}
		said := strings.ToLower(fmt.Sprint(report.Problems, report.Warnings, report.Notes))
		for _, secret := range []string{"numbat", "10.0.1.77", "10.0.1.64", "dingo", "quokka", "wombat", "70123"} {
			assert.NotContains(t, said, secret)
		}
	}
}
