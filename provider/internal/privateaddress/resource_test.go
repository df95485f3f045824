package privateaddress

import (
	"net"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestWhatIsAChange(t *testing.T) {
	const subnetID = "9-10.0.1.0/24"
	type lb = hcloud.LoadBalancer
	for name, tc := range map[string]struct {
		change func(*Inputs, *lb)
		want   []string
	}{
		"nothing":        {func(*Inputs, *lb) {}, nil},
		"an exclusion":   {func(in *Inputs, _ *lb) { in.ExcludeIPs = input.Of([]string{"10.0.1.254"}) }, nil},
		"a pin in place": {func(in *Inputs, _ *lb) { in.PrivateIP = input.Of("10.0.1.254") }, nil},
		"a new pin":      {func(in *Inputs, _ *lb) { in.PrivateIP = input.Of("10.0.1.7") }, []string{"privateIp"}},
		"a wider subnet": {func(in *Inputs, _ *lb) { in.SubnetID = input.Of("9-10.0.0.0/23") }, []string{"subnetId"}},
		"another subnet": {func(in *Inputs, _ *lb) { in.SubnetID = input.Of("9-10.0.2.0/24") }, []string{"subnetId"}},
		"moved by hand": {
			func(_ *Inputs, lb *lb) { lb.PrivateNet[0].IP = net.ParseIP("10.0.1.7") }, []string{"privateIp"},
		},
		"detached by hand": {
			func(_ *Inputs, lb *lb) { lb.PrivateNet, lb.Targets = nil, nil }, []string{"privateIp", "targets"},
		},
		"another route": {func(_ *Inputs, lb *lb) { lb.Targets[0].UsePrivateIP = false }, []string{"targets"}},
		"made private":  {func(_ *Inputs, lb *lb) { lb.PublicNet.Enabled = false }, []string{"publicInterface"}},
	} {
		live := &lb{
			PublicNet: hcloud.LoadBalancerPublicNet{Enabled: true},
			PrivateNet: []hcloud.LoadBalancerPrivateNet{
				{Network: &hcloud.Network{ID: 9}, IP: net.ParseIP("10.0.1.254")},
			},
			Targets: []hcloud.LoadBalancerTarget{
				{
					Type: spec.SelectorTarget, LabelSelector: &hcloud.LoadBalancerTargetLabelSelector{Selector: "a"},
					UsePrivateIP: true,
				},
			},
		}
		was := record.Address{
			IP: input.Of("10.0.1.254"), LoadBalancerID: input.Of("1"), SubnetID: subnetID, PublicInterface: true,
		}
		want := Inputs{
			LoadBalancerID: input.Of("1"), SubnetID: input.Of(subnetID), PublicInterface: input.Of(true),
			Targets: input.Of(spec.TargetsOf(live)),
		}
		tc.change(&want, live)

		assert.ElementsMatch(t, tc.want, changes(want, was, live), name)
	}
}
