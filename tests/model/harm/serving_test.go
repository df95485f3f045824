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
)

var serving, dead = Ports{6443: true}, Ports{6443: false}

// leaving is a write, with the ports that it leaves on load balancer 1.
func leaving(request string, ports Ports) Write {
	w := parse(request, time.Time{})
	w.After = Traffic{1: ports}
	return w
}

func swapping(r *Run)        { delete(r.Declared, target); r.Declared[Target.Of("pool=b")] = Private }
func succeeding(r *Run)      { r.Succeeded = true }
func acceptingOutage(r *Run) { r.AcceptsOutage = true }
func deadBefore(r *Run)      { r.Before = dead }

func servingRun(conditions given, writes []Write) Run {
	r := unchanged()
	r.ID, r.Before, r.Writes, r.After = 1, serving, writes, writes[len(writes)-1].After[1]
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
		"a typo in a selector":           {given{swapping, succeeding}, typo, []Rule{LastTargetRemoved, OutageUnreported}},
		"a typo, and the run is killed":  {given{swapping, killed}, typo, []Rule{LastTargetRemoved}},
		"the old target goes first":      {given{swapping, succeeding}, gap, []Rule{LastTargetRemoved}},
		"a dead port in silence":         {given{succeeding}, deadPort, []Rule{ChangeUntried, OutageUnreported}},
		"a dead port that fails the run": {nil, deadPort, []Rule{ChangeUntried}},
		"a move that ends dead":          {given{moving, swapping, succeeding}, moved, []Rule{OutageUnreported}},

		"a sound swap":                {given{swapping, succeeding}, []Write{leaving(addOther, serving), leaving(removeTarget, serving)}, nil},
		"a typo that is stopped":      {given{swapping}, typo[:1], nil},
		"a sound change to a service": {given{succeeding}, []Write{leaving(updateService, serving)}, nil},
		"minTargets 0":                {given{swapping, succeeding, acceptingOutage}, typo, nil},
		"a port that did not serve":   {given{swapping, succeeding, deadBefore}, typo[1:], nil},
		"a port that is dropped":      {given{swapping, succeeding, dropping(service)}, typo, nil},
		"a new route":                 {given{declaring(target, Public), succeeding}, rerouted, nil},
		"a destroy":                   {given{destroying, succeeding}, typo[1:], nil},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, tc.want, rulesOf(Judge(servingRun(tc.given, tc.writes)))) })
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
