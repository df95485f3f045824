package preflight_test

import (
	"slices"
	"testing"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
)

func TestNamesThatCannotGetRecordsAreRefused(t *testing.T) {
	c := plantest.NewCluster(t, 3, 0)
	c.AddZone("example.com")

	c.AssertRefused(inputs{"dnsZone": "example.com", "additionalHostnames": []string{"a.*.example.com"}, "dnsTtl": 59},
		`additionalHostnames[0]: "a.*.example.com" is not a full DNS name`,
		"dnsTtl: 59 is out of range. Use a number from 60")
	c.AssertRefused(inputs{"dnsZone": "example.com", "additionalHostnames": slices.Repeat([]string{"example.com"}, 51)},
		"additionalHostnames: has 51 entries, and the limit is 50")
}

func TestAPrivateNameNeedsAnAddressAndANameOfItsOwn(t *testing.T) {
	c := plantest.NewCluster(t, 3, 0)
	c.AddZone("example.com")
	c.Deploy(nil)
	named := inputs{"hostname": "api.example.com", "dnsZone": "example.com"}

	c.AssertRefused(plantest.Merged(named, inputs{"privateHostname": "API.example.com"}),
		"privateHostname: api.example.com is among the other names too")
	c.AssertRefused(plantest.Merged(named, inputs{"privateHostname": " Inner.Example.com ", "subnetId": nil}),
		"privateHostname: inner.example.com needs a private address")
}
