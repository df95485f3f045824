package group_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/group"
)

// view returns a group behind one port, with a node for each word, called a, b and so on. A word's first letter says
// whether the node is healthy (h), out (x), stopped (s), unproven (u) or new (n). The others
// say what the run does: it changes the
// node (c), puts it back (b), rests it (r) or removes it (d).
func view(words string, api bool, maxUnavailable int) group.View {
	v := group.View{MaxUnavailable: maxUnavailable, Waits: true, MayServeAPI: api}
	port := group.Port{Number: 1, API: api}
	for i, word := range strings.Fields(words) {
		name, does := string(rune('a'+i)), func(letter string) bool { return strings.Contains(word[1:], letter) }
		v.Nodes = append(v.Nodes, group.NodeView{
			Name: name, New: word[0] == 'n', Unproven: word[0] == 'u', Returns: word[0] == 'u' || does("b"),
			Changes: does("c"), Rests: does("r"), Removed: does("d"), Stopped: word[0] == 's',
		})
		if word[0] == 'h' {
			port.Healthy = append(port.Healthy, name)
		}
	}
	if len(port.Healthy) > 0 {
		v.Ports = []group.Port{port}
	}
	return v
}

// outcome writes a schedule as its stages with their widths, such as "c/1 ab/2", or else an objection.
func outcome(v group.View) string {
	schedule, objection := v.Schedule()
	switch {
	case objection == nil:
	case objection.NeedsTimeout:
		return "refused: no wait"
	case objection.Port == nil:
		return "refused: too many out"
	default:
		return fmt.Sprintf("refused: %d of %d", objection.Healthy, objection.Needed)
	}
	var stages []string
	for _, stage := range schedule {
		if len(stage.Nodes) > 0 {
			stages = append(stages, fmt.Sprint(strings.Join(stage.Nodes, ""), "/", stage.Width))
		}
	}
	return strings.Join(stages, " ")
}

const controlPlanes, workers = true, false

func TestTheOrderAndTheLimitsOfARun(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		nodes          string
		api            bool
		maxUnavailable int
		want           string
	}{
		"a first deploy is made together":            {"n n n", controlPlanes, 1, "abc/3"},
		"a roll goes one at a time":                  {"hc hc hc", controlPlanes, 1, "abc/1"},
		"or as many as may be out":                   {"hc hc hc hc hc", controlPlanes, 2, "abcde/2"},
		"but no more than etcd can spare":            {"hc hc hc", controlPlanes, 2, "abc/1"},
		"or than a port can":                         {"hc hc hc", workers, 5, "abc/2"},
		"a dead node goes first":                     {"hc hc xc", controlPlanes, 1, "c/1 ab/1"},
		"a dead node that stays dead stops the roll": {"hc h x", controlPlanes, 1, "refused: too many out"},
		"unless there is room for it":                {"hc hc hc x", workers, 2, "d/2 abc/1"},
		"which there is not for etcd":                {"hc hc x", controlPlanes, 2, "refused: 1 of 2"},
		"a dead node holds up no other change":       {"h h x", controlPlanes, 1, "c/1 ab/1"},
		"a lost target is put back first":            {"hc hc xb", controlPlanes, 1, "c/1 ab/1"},
		"the node that stopped a roll goes first":    {"xc uc xc", workers, 1, "bac/1"},
		"or is waited for again":                     {"xc u xc", workers, 1, "b/1 ac/1"},
		"the survivor of a lost majority goes last":  {"xc sc sc", controlPlanes, 1, "bca/1"},
		"dead workers go as many as may be out":      {"xc xc xc", workers, 2, "abc/2"},
		"dead control planes stay below half":        {"xc xc xc", controlPlanes, 3, "abc/1"},
		"repairs come before new nodes":              {"n hc hc xc", workers, 1, "d/1 a/1 bc/1"},
		"a new node makes room for a roll":           {"hc n", workers, 1, "b/1 a/1"},
		"the only worker cannot roll":                {"hc", workers, 1, "refused: 0 of 1"},
		"nor can two control planes":                 {"hc hc", controlPlanes, 1, "refused: 1 of 2"},
		"a rest comes after the roll":                {"hr hc hc", controlPlanes, 1, "bc/1 a/1"},
		"a resting node counts as out":               {"xr hc h", controlPlanes, 1, "refused: too many out"},
		"two cannot rest in the room of one":         {"hr hr h h", workers, 1, "refused: too many out"},
		"a new node that rests makes no room":        {"hc h nr", workers, 1, "refused: too many out"},
		"five control planes may become three":       {"h h h hd hd", controlPlanes, 1, "abc/1"},
		"three may not become one":                   {"h hd hd", controlPlanes, 1, "refused: 1 of 2"},
		"nor lose one beside a dead one":             {"h x hd", controlPlanes, 1, "refused: 1 of 2"},
		"nor lose one beside a rest":                 {"h hr hd", controlPlanes, 1, "refused: 1 of 2"},
		"a dead one may be removed":                  {"h x xd", controlPlanes, 1, "b/1 a/1"},
		"one may give way to a new one":              {"h h hd n", controlPlanes, 1, "d/1 ab/1"},
		"but not all three, since etcd then has six": {"hd hd hd n n n", controlPlanes, 1, "refused: 3 of 4"},
		"all workers may":                            {"hd hd n n", workers, 1, "cd/2"},
		"three workers may become one":               {"h hd hd", workers, 1, "a/1"},
		"but not none":                               {"hd hd", workers, 1, "refused: 0 of 1"},
	} {
		assert.Equal(t, tc.want, outcome(view(tc.nodes, tc.api, tc.maxUnavailable)), name)
	}
}

func TestAllowDowntimeLiftsTheLimitsAndKeepsThePace(t *testing.T) {
	t.Parallel()
	for nodes, want := range map[string]string{
		"hc": "a/1", "hc hc x": "c/1 ab/1", "hd hd hd": "", "hr hr hr": "abc/1",
	} {
		v := view(nodes, controlPlanes, 1)
		v.AllowDowntime = true
		assert.Equal(t, want, outcome(v), nodes)
	}
}

func TestWithNoWaitANodeCountsAsOutForTheRestOfTheRun(t *testing.T) {
	t.Parallel()
	for nodes, want := range map[string]string{
		"hc h h": "abc/1", "hc hc h": "refused: no wait", "xc xc xc": "abc/1", "hc h xc": "refused: too many out",
		"hd n": "refused: 0 of 1",
	} {
		v := view(nodes, workers, 1)
		v.Waits = false
		assert.Equal(t, want, outcome(v), nodes)
	}

	looksDead := view("xc xc xc", controlPlanes, 1)
	looksDead.Waits = false
	assert.Equal(t, "refused: no wait", outcome(looksDead))
}

func TestANodeThatIsReportedHealthyGoesAfterTheDeadEvenIfItIsUnproven(t *testing.T) {
	t.Parallel()
	v := view("hc hc xc", controlPlanes, 1)
	v.Nodes[0].Unproven = true
	assert.Equal(t, "ca/1 b/1", outcome(v))
}

func TestServersOutsideTheGroupCountOnItsPorts(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		nodes         string
		api, dropped  bool
		healthy, down int
		want          string
	}{
		"they let the only node roll":         {"hc", controlPlanes, false, 2, 0, "a/1"},
		"dead ones are members of etcd":       {"hc hc hc", controlPlanes, false, 0, 2, "refused: 2 of 3"},
		"they let a group be emptied":         {"hd hd", workers, false, 1, 0, ""},
		"a load balancer is not left empty":   {"h h", workers, true, 0, 1, "refused: 0 of 1"},
		"a move to another needs no majority": {"h h h", controlPlanes, true, 1, 0, "abc/1"},
	} {
		v := view(tc.nodes, tc.api, 1)
		v.Ports[0].Dropped, v.Ports[0].OthersHealthy, v.Ports[0].OthersDown = tc.dropped, tc.healthy, tc.down
		assert.Equal(t, tc.want, outcome(v), name)
	}
}

func TestANodeIsOutUnlessItIsHealthyOnEveryPortOfTheGroup(t *testing.T) {
	t.Parallel()
	v := view("hc h h", workers, 1)
	v.Ports = append(v.Ports, group.Port{Number: 2, Healthy: []string{"a", "b"}})

	assert.Equal(t, []string{"c"}, v.ObjectionTo("a").Out)
	assert.Nil(t, v.ObjectionTo("c"))
}
