package group

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichPortsANodeIsWaitedForOn(t *testing.T) {
	t.Parallel()
	api, web, both := []int{6443}, []int{80, 443}, []int{80, 443, 6443}
	for name, tc := range map[string]struct {
		chosen, served, serving, all []int
		want                         healthRequirement
	}{
		"those that the user chose":            {web[:1], web[:1], both, both, healthRequirement{web[:1], false, true}},
		"even if they do not serve yet":        {web, nil, api, both, healthRequirement{web, false, false}},
		"those that the group serves":          {nil, api, both, both, healthRequirement{api, false, true}},
		"for a new group, those that serve":    {nil, nil, web[:1], web, healthRequirement{web[:1], false, true}},
		"or any, if there are two jobs":        {nil, nil, both, both, healthRequirement{both, true, true}},
		"the first workers come before theirs": {nil, nil, api, both, healthRequirement{both, true, false}},
		"all, if nothing serves":               {nil, nil, nil, web, healthRequirement{web, false, false}},
	} {
		assert.Equal(t, tc.want, waitFor(tc.chosen, tc.served, tc.serving, tc.all, common(api, tc.all)), name)
	}
}
