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
		want                         wait
	}{
		"those that the user chose":            {web[:1], web[:1], both, both, wait{web[:1], false, true}},
		"even if they do not serve yet":        {web, nil, api, both, wait{web, false, false}},
		"those that the group serves":          {nil, api, both, both, wait{api, false, true}},
		"for a new group, those that serve":    {nil, nil, web[:1], web, wait{web[:1], false, true}},
		"or any, if there are two jobs":        {nil, nil, both, both, wait{both, true, true}},
		"the first workers come before theirs": {nil, nil, api, both, wait{both, true, false}},
		"all, if nothing serves":               {nil, nil, nil, web, wait{web, false, false}},
	} {
		assert.Equal(t, tc.want, waitFor(tc.chosen, tc.served, tc.serving, tc.all, common(api, tc.all)), name)
	}
}
