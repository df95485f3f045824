package preflight_test

import (
	"net"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

var www = inputs{"hostname": "www.example.com", "dnsZone": "example.com"}

// deployWWW deploys the component with its records, and returns the one of type A.
func deployWWW(c *plantest.Cluster) (a *hcloud.ZoneRRSet) {
	c.T.Helper()
	zone := &hcloud.Zone{ID: c.AddZone("example.com")}
	public := c.Deploy(www).PublicNet
	publisher := stack.Resource{Published: input.Of(spec.Parts{})}
	ips := map[spec.PartKind]net.IP{spec.ARecordPart: public.IPv4.IP, spec.AAAARecordPart: public.IPv6.IP}
	for kind, ip := range ips {
		made, _, err := c.Client().Zone.CreateRRSet(c.T.Context(), zone, hcloud.ZoneRRSetCreateOpts{
			Name: "www", Type: hcloud.ZoneRRSetType(kind), TTL: new(300),
			Records: []hcloud.ZoneRRSetRecord{{Value: ip.String()}},
			Labels:  map[string]string{spec.OwnerLabel: spec.Publisher(c.Stack.Record.Owner)},
		})
		require.NoError(c.T, err)
		part := spec.Part{Kind: kind, Key: "www", Zone: "example.com"}
		publisher.Published.Value = append(publisher.Published.Value, part)
		publisher.Addresses = append(publisher.Addresses, ip.String())
		if kind == spec.ARecordPart {
			a = made.RRSet
		}
	}
	c.AddChild("hcloudx:index:DnsPublisher", "-dns", publisher)
	return a
}

func TestAKeptNameLosesNoRecordWithThePublicInterface(t *testing.T) {
	c := plantest.NewCluster(t, 3, 0)
	deployWWW(c)
	private := inputs{
		"additionalHostnames": []string{"www.example.com"}, "dnsZone": "example.com", "publicInterface": false,
	}

	for _, name := range []string{"protect", "retainOnDelete"} {
		c.Stack.Options = plan.Options{Protected: name == "protect", Retained: name == "retainOnDelete"}
		c.AssertRefused(private,
			"publicInterface: false deletes the AAAA record of www.example.com, which the "+name+" option forbids")
	}
}

func TestAChangeThatAProtectedRecordWouldStopIsRefused(t *testing.T) {
	c := plantest.NewCluster(t, 3, 0)
	protection := hcloud.ZoneRRSetChangeProtectionOpts{Change: new(true)}
	c.Must(c.Client().Zone.ChangeRRSetProtection(t.Context(), deployWWW(c), protection))

	c.AssertWarned(www)
	for _, change := range []inputs{{"dnsTtl": 60}, {"location": "nbg1"}} {
		c.AssertRefused(plantest.Merged(www, change), "is protected against changes. Lift its protection")
	}
}

func TestARecordOfTheUsersOwnResourceIsNotTakenUnasked(t *testing.T) {
	c := plantest.NewCluster(t, 3, 0)
	c.AddRecord(c.AddZone("example.com"), "www", "A", c.Deploy(nil).PublicNet.IPv4.IP.String())
	c.Stack.State = append(c.Stack.State, stack.Resource{
		URN: resource.NewURN("dev", "test", "", "hcloud:index/zoneRrset:ZoneRrset", "own"),
		ID:  "www/A", Zone: "example.com",
	})

	for _, in := range []inputs{www, {"additionalHostnames": []string{"www.example.com"}, "dnsZone": "example.com"}} {
		c.AssertRefused(in, `the A record of www.example.com is held by hcloud.ZoneRrset "own" of this stack`,
			"retainOnDelete", "overwriteDns")
	}
}
