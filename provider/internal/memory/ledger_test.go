package memory

import (
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

var (
	service = spec.ServiceOn(80)
	records = spec.Part{Kind: spec.ARecordPart, Key: "api", Zone: "example.com"}
)

func ledgerOf(part spec.Part, stage Stage) Ledger {
	if stage == "" {
		return nil
	}
	return Ledger{{Part: part, Stage: stage}}
}

func partIf(part spec.Part, condition bool) spec.Parts {
	return spec.Parts{part}.Where(func(spec.Part) bool { return condition })
}

func TestOpen(t *testing.T) {
	for name, tc := range map[string]struct {
		before                   Stage
		declared, live, replaced bool
		want                     Stage
	}{
		"new":                          {"", true, false, false, Making},
		"removed by hand":              {Recorded, true, false, false, Making},
		"unchanged":                    {Recorded, true, true, false, Recorded},
		"made by a run that died":      {Making, true, true, false, Making},
		"someone else's, now declared": {"", true, true, false, Recorded},
		"someone else's, and changed":  {"", true, true, true, Recorded},
		"released, declared again":     {Released, true, true, false, Recorded},
		"to be replaced":               {Recorded, true, true, true, Replacing},
		"deleted for a replacement":    {Replacing, true, false, false, Replacing},
		"retired":                      {Recorded, false, true, false, Recorded},
		"left over":                    {Making, false, true, false, Making},
		"retired and gone":             {Making, false, false, false, ""},
		"never ours":                   {"", false, true, false, ""},
	} {
		opened := ledgerOf(service, tc.before).Open(partIf(service, tc.declared), partIf(service, tc.live), partIf(service, tc.replaced))
		assert.Equal(t, tc.want, opened.Entry(service).Stage, name)
	}
}

func TestClose(t *testing.T) {
	for name, tc := range map[string]struct {
		part                          spec.Part
		before                        Stage
		declared, recorded, forgotten bool
		want                          Stage
	}{
		"made":                     {service, Making, true, true, false, Recorded},
		"left out of the run":      {service, Making, true, false, false, Making},
		"a leftover that is swept": {service, Making, false, false, true, ""},
		"a leftover that is not":   {service, Making, false, false, false, Making},
		"a retired service":        {service, Recorded, false, false, false, Released},
		"a retired record set":     {records, Recorded, false, false, false, Released},
	} {
		closed := ledgerOf(tc.part, tc.before).Close(partIf(tc.part, tc.declared), partIf(tc.part, tc.recorded), partIf(tc.part, tc.forgotten))
		assert.Equal(t, tc.want, closed.Entry(tc.part).Stage, name)
	}
}

func TestFormat1IsPendingUntilItsGuardSettlesIt(t *testing.T) {
	m := Memory{
		Declared:  &declared1{Ports: []int{80, 443}},
		Additions: &additions1{Last: map[string]int{"80": 1, "443": 2}},
		Attempts:  []attempt1{{records, 3}},
	}.Upgraded()
	everything := spec.Parts{spec.TheLoadBalancer, service, spec.ServiceOn(443), records}

	for settled, want := range map[Settled]spec.Parts{
		{}:     everything,
		{1, 2}: everything[2:],
		{2, 3}: nil,
	} {
		assert.Equal(t, want, settled.Settle(m.Ledger).Pending().Parts(), "%+v", settled)
	}
	assert.False(t, m.Ledger.Unfinished(everything), "an upgrade is no change")
}

func TestFind(t *testing.T) {
	for name, tc := range map[string]struct {
		id    int64
		owner string
		want  Proof
	}{
		"ours":                  {1, "us", Labelled},
		"our successor":         {2, "us", Labelled},
		"stripped of its label": {1, "", Unlabelled},
		"adopted by another":    {1, "them", Taken},
		"a stranger":            {2, "", Absent},
		"another's":             {2, "them", Absent},
	} {
		lb := &hcloud.LoadBalancer{ID: tc.id, Labels: map[string]string{spec.OwnerLabel: tc.owner}}
		assert.Equal(t, tc.want, Memory{Owner: "us", LoadBalancerID: 1}.Find([]*hcloud.LoadBalancer{lb}).Proof, name)
	}
}

func TestOnlyABareCreationOfOursIsUnfinished(t *testing.T) {
	changes := map[string]func(*Memory, *hcloud.LoadBalancer){
		"as it is":        func(*Memory, *hcloud.LoadBalancer) {},
		"a successor":     func(m *Memory, _ *hcloud.LoadBalancer) { m.LoadBalancerID, m.Ledger = 7, nil },
		"finished":        func(m *Memory, _ *hcloud.LoadBalancer) { m.LoadBalancerID = 1 },
		"never set out":   func(m *Memory, _ *hcloud.LoadBalancer) { m.Ledger = nil },
		"adopted":         func(m *Memory, _ *hcloud.LoadBalancer) { m.Adopted = &spec.Adopted{ID: 1} },
		"another's":       func(_ *Memory, lb *hcloud.LoadBalancer) { lb.Labels[spec.OwnerLabel] = "them" },
		"protected":       func(_ *Memory, lb *hcloud.LoadBalancer) { lb.Protection.Delete = true },
		"serving already": func(_ *Memory, lb *hcloud.LoadBalancer) { lb.Services = make([]hcloud.LoadBalancerService, 1) },
	}
	for name, change := range changes {
		m := Memory{Owner: "us", Ledger: ledgerOf(spec.TheLoadBalancer, Making)}
		lb := &hcloud.LoadBalancer{ID: 1, Labels: map[string]string{spec.OwnerLabel: "us"}}
		change(&m, lb)
		assert.Equal(t, slices.Contains([]string{"as it is", "a successor"}, name), m.IsUnfinished(lb), name)
	}
}
