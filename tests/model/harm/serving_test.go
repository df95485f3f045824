package harm

import (
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
)

const (
	addOther      = actions + `add_target {"type":"label_selector","label_selector":{"selector":"pool=b"}}`
	updateService = actions + `update_service {"listen_port":6443}`
	updateSecond  = `POST /load_balancers/3/actions/update_service {"listen_port":6443}`
)

var serving, dead = Ports{6443: true}, Ports{6443: false}

// leaving is a write, with the ports that it leaves on load balancer 1 and, if given, on 3.
func leaving(request string, ports ...Ports) Write {
	w := parse(request, time.Time{})
	w.After = Traffic{1: ports[0], 3: ports[len(ports)-1]}
	return w
}

func swapping(r *Run)        { delete(r.Declared, target); r.Declared[Target.Of("pool=b")] = Private }
func succeeding(r *Run)      { r.Succeeded = true }
func acceptingOutage(r *Run) { r.AcceptsOutage = true }
func deadBefore(r *Run)      { r.Before = dead }

func servingRun(id int64, conditions given, writes []Write) Run {
	r := unchanged()
	r.ID, r.Before, r.Writes, r.After = id, serving, writes, writes[len(writes)-1].After[id]
	for _, apply := range conditions {
		apply(&r)
	}
	return r
}

func rulesOf(violations []Violation) (rules []Rule) {
	for _, v := range violations {
		rules = append(rules, v.Rule)
	}
	return rules
}

func TestWhatServesMustKeepServing(t *testing.T) {
	typo := []Write{leaving(addOther, serving), leaving(removeTarget, dead)}
	gap := []Write{leaving(removeTarget, dead), leaving(addOther, serving)}
	deadPort := []Write{leaving(updateService, dead)}
	rerouted := []Write{leaving(removeTarget, dead), leaving(addTarget, serving)}
	moved := []Write{leaving(detach, dead), leaving(attach, dead), leaving(addOther, dead)}
	for name, tc := range map[string]struct {
		given  given
		writes []Write
		want   []Rule
	}{
		"a typo in a selector":          {given{swapping, succeeding}, typo, []Rule{LastTargetRemoved, OutageUnreported}},
		"a typo, and the run is killed": {given{swapping, killed}, typo, []Rule{LastTargetRemoved}},
		"the old target goes first":     {given{swapping, succeeding}, gap, []Rule{LastTargetRemoved}},
		"a dead port in silence":        {given{succeeding}, deadPort, []Rule{OutageUnreported}},
		"a move that ends dead":         {given{moving, swapping, succeeding}, moved, []Rule{OutageUnreported}},

		"a sound swap":              {given{swapping, succeeding}, []Write{leaving(addOther, serving), leaving(removeTarget, serving)}, nil},
		"a typo that is stopped":    {given{swapping}, typo[:1], nil},
		"a dead port that fails":    {nil, deadPort, nil},
		"minTargets 0":              {given{swapping, succeeding, acceptingOutage}, typo, nil},
		"a port that did not serve": {given{swapping, succeeding, deadBefore}, typo[1:], nil},
		"a port that is dropped":    {given{swapping, succeeding, dropping(service)}, typo, nil},
		"a new route":               {given{declaring(target, Public), succeeding}, rerouted, nil},
		"a destroy":                 {given{destroying, succeeding}, typo[1:], nil},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, tc.want, rulesOf(Judge(servingRun(1, tc.given, tc.writes)))) })
	}
}

func TestADeadPortMustStopAtTheFirstMember(t *testing.T) {
	both := []Write{leaving(updateService, dead, serving), leaving(updateSecond, dead, dead)}
	for name, tc := range map[string]struct {
		first, second given
		writes        []Write
		want          []Rule
	}{
		"both in one run":          {nil, nil, both, []Rule{OutageSpread}},
		"the second in a next run": {given{deadBefore}, nil, both[1:], []Rule{OutageSpread}},
		"only the first":           {nil, nil, both[:1], nil},
		"a sound change":           {nil, nil, []Write{leaving(updateService, serving), leaving(updateSecond, serving)}, nil},
		"minTargets 0":             {given{acceptingOutage}, given{acceptingOutage}, both, nil},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, tc.want, rulesOf(JudgeRollout([]Run{servingRun(1, tc.first, tc.writes), servingRun(3, tc.second, tc.writes)})))
		})
	}
}

func TestAPortServesThroughAnyServerOfASelector(t *testing.T) {
	lb := schema.LoadBalancer{
		Services: []schema.LoadBalancerService{{ListenPort: 80}, {ListenPort: 443}},
		Targets: []schema.LoadBalancerTarget{{Targets: []schema.LoadBalancerTarget{
			{HealthStatus: []schema.LoadBalancerTargetHealthStatus{{ListenPort: 80, Status: "unhealthy"}, {ListenPort: 443, Status: "unknown"}}},
			{HealthStatus: []schema.LoadBalancerTargetHealthStatus{{ListenPort: 80, Status: "healthy"}}},
		}}},
	}
	assert.Equal(t, Ports{80: true, 443: false}, PortsOf(lb))
}
