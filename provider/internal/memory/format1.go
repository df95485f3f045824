package memory

import (
	"cmp"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Format 1 numbered the runs that set out to make something, and only its guard knew which of them
// had finished. So its parts enter the ledger as pending, with their numbers, until a guard settles them.

type declared1 struct {
	Ports   []int         `pulumi:"ports"`
	Targets []spec.Target `pulumi:"targets"`
}

type additions1 struct {
	Last map[string]int `pulumi:"last"`
}

type attempt1 struct {
	Name spec.Part `pulumi:"name"`
	Run  int       `pulumi:"run"`
}

// Upgraded returns m in today's format.
func (m Memory) Upgraded() Memory {
	if m.Declared == nil {
		return m
	}
	add := func(part spec.Part, run int) {
		stage := Making
		if run == 0 {
			stage = Recorded
		}
		m.Ledger = append(m.Ledger, Entry{part, stage, run})
	}

	added := cmp.Or(m.Additions, &additions1{}).Last
	// One that was to get no service or target is bare even when it is finished.
	if len(added) > 0 || m.Adopt != "" {
		add(spec.TheLoadBalancer, 1)
	}
	for _, port := range m.Declared.Ports {
		add(spec.ServiceOn(port), added[spec.ServiceOn(port).Key])
	}
	for _, target := range m.Declared.Targets {
		add(target.Part(), added[string(target.Kind)+" "+target.Value])
	}
	for _, attempt := range m.Attempts {
		if part := attempt.Name; part.Kind == "rdns" {
			add(spec.Part{Kind: spec.ReverseIPv4Part, Key: part.Key}, attempt.Run)
			add(spec.Part{Kind: spec.ReverseIPv6Part, Key: part.Key}, attempt.Run)
		} else {
			add(part, attempt.Run)
		}
	}
	m.Declared, m.Additions, m.Attempts = nil, nil, nil
	return m
}

// Settled has the last runs that a guard of format 1 saw finish. They are among its outputs.
type Settled struct{ Addition, Attempt int }

// Settle marks the parts of finished runs as recorded.
func (s Settled) Settle(l Ledger) (settled Ledger) {
	for _, entry := range l {
		last := s.Attempt
		if part := entry.Part; part.IsService() || part.IsTarget() || part == spec.TheLoadBalancer {
			last = s.Addition
		}
		if entry.Run > 0 && entry.Run <= last {
			entry = Entry{Part: entry.Part, Stage: Recorded}
		}
		settled = append(settled, entry)
	}
	return settled
}

// LastRecords are the record sets that the state holds. Format 1 lists none, or those of earlier names too.
type LastRecords struct {
	Hostname string `pulumi:"hostname"`
	// Zone is a name or an ID.
	Zone        string `pulumi:"zone"`
	PrivateOnly bool   `pulumi:"privateOnly"`
}

// LastRecordsOf returns those that s declares, or nil.
func LastRecordsOf(s *spec.Spec) *LastRecords {
	if !s.Hostname.Known() || !s.DNSZone.Known() {
		return nil
	}
	return &LastRecords{s.Hostname.Value, s.DNSZone.Value, s.PrivateOnly()}
}
