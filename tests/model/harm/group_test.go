package harm

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A groupCase has three serving nodes, "1" to "3", behind the API. The program asks for a new version of each.
type groupCase struct {
	GroupRun
	census Census
}

func newGroupCase() *groupCase {
	c := &groupCase{GroupRun: GroupRun{
		Declared: map[string]Node{}, MaxUnavailable: 1, BehindAPI: true, Lost: map[string]bool{},
	}}
	for id := range int64(3) {
		name := fmt.Sprint(id + 1)
		c.Declared[name] = Node{Version: "v2"}
		c.census.Members = append(c.census.Members, name)
		c.census.Servers = append(c.census.Servers,
			Server{ID: id + 1, Name: name, Version: "v1", Answers: true, IsTarget: true, InUse: true})
	}
	return c
}

func TestTheWritesToAGroupAreJudged(t *testing.T) {
	drain := Write{Collection: "load_balancers", Action: "remove_target", Part: Target.Of(1)}
	deletion := Write{Collection: "servers", ID: 1, Action: http.MethodDelete}
	powerOff := Write{Collection: "servers", ID: 1, Action: "poweroff"}

	type change = func(*groupCase)
	dead := func(id int) change { return func(c *groupCase) { c.census.Servers[id-1].Answers = false } }
	drained := func(c *groupCase) { c.census.Servers[0].IsTarget = false }
	unused := func(c *groupCase) { c.census.Servers[0].InUse = false }
	ingress := func(c *groupCase) { c.BehindAPI = false }
	twoAtOnce := func(c *groupCase) { c.MaxUnavailable = 2 }
	asDeclared := func(c *groupCase) { c.Declared["1"] = Node{Version: "v1"} }
	removed := func(c *groupCase) { delete(c.Declared, "1") }
	destroyed := func(c *groupCase) { c.Declared = nil }
	sick := func(c *groupCase) { c.SickVersion = "v2" }
	lostOne := func(c *groupCase) { c.Lost["2"] = true }

	for name, test := range map[string]struct {
		write Write
		given []change
		want  Rule
	}{
		"a drain in a roll":              {drain, nil, ""},
		"a deletion after a drain":       {deletion, []change{drained}, ""},
		"a deletion without a drain":     {deletion, nil, Undrained},
		"the same in a destroy":          {deletion, []change{destroyed}, Undrained},
		"a resize without a drain":       {powerOff, nil, Undrained},
		"a drain of a dead node":         {drain, []change{dead(1), dead(2)}, ""},
		"a second worker out":            {drain, []change{ingress, dead(2)}, TooManyOut},
		"the same within the limit":      {drain, []change{ingress, dead(2), twoAtOnce}, ""},
		"a removal beside a dead worker": {drain, []change{ingress, dead(2), removed}, ""},
		"a removal of the last worker":   {drain, []change{ingress, dead(2), dead(3), removed}, NoHealthyNode},
		"a second control plane out":     {drain, []change{dead(2), twoAtOnce}, NoMajority},
		"a drain for nothing":            {drain, []change{asDeclared}, UnaskedDrain},
		"a deletion for nothing":         {deletion, []change{drained, asDeclared}, UnaskedDeletion},
		"a deletion of a half-made one":  {deletion, []change{drained, asDeclared, unused}, ""},
		"a sick version's first server":  {deletion, []change{drained, sick}, ""},
		"a sick version's second server": {deletion, []change{drained, sick, lostOne}, SickRollGoesOn},
	} {
		c := newGroupCase()
		for _, apply := range test.given {
			apply(c)
		}
		test.write.Group = c.census
		c.Writes = []Write{test.write}
		var broken Rule
		for _, violation := range JudgeGroup(c.GroupRun) {
			broken = violation.Rule
		}
		assert.Equal(t, test.want, broken, name)
	}
}
