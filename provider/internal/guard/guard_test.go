package guard

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestWhetherALoadBalancerMayBeDeleted(t *testing.T) {
	for name, tc := range map[string]struct {
		owner     string
		protected bool
		refusal   string
	}{
		"ours":                 {"us", false, ""},
		"stripped of a label":  {"", false, ""},
		"protected":            {"us", true, "set deleteProtection to false"},
		"another's":            {"them", false, "hcloudx/owner=them"},
		"another's, protected": {"them", true, "hcloudx/owner=them"},
	} {
		lb := &hcloud.LoadBalancer{
			Labels:     map[string]string{spec.OwnerLabel: tc.owner},
			Protection: hcloud.LoadBalancerProtection{Delete: tc.protected},
		}
		if err := MayDelete(lb, "us"); tc.refusal == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, tc.refusal, name)
		}
	}
}

func TestWhatCallsForAnUpdate(t *testing.T) {
	for name, tc := range map[string]struct {
		inputs Inputs
		state  State
		want   []string
	}{
		"nothing":            {Inputs{Revision: input.Of("a")}, State{Revision: "a"}, nil},
		"a wait that failed": {Inputs{Revision: input.Of("a")}, State{}, []string{"revision"}},
		"an unknown revision": {
			Inputs{Revision: input.Of("", input.Mark{Unknown: true})}, State{}, []string{"revision"},
		},
		"a leftover": {
			Inputs{Leftovers: input.Of(spec.Parts{{Kind: spec.CertificatePart}})}, State{}, []string{"leftovers"},
		},
		"new settings": {
			Inputs{Settings: input.Of(spec.Settings{spec.TypeSetting: "lb21"})}, State{}, []string{"settings"},
		},
	} {
		assert.Equal(t, tc.want, changes(tc.inputs, tc.state), name)
	}
}
