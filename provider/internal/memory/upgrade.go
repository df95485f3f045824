package memory

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Format 1 listed the parts in declared and attempts, and format 2 in a ledger.

type declared1 struct {
	Ports   []int         `pulumi:"ports"`
	Targets []spec.Target `pulumi:"targets"`
}

type attempt1 struct {
	Part spec.Part `pulumi:"name"`
}

type entry2 struct {
	Part spec.Part `pulumi:"part"`
}

// Upgraded returns m in today's format.
func (m Memory) Upgraded() Memory {
	if m.Declared != nil {
		m.Parts = append(slice.Map(m.Declared.Ports, spec.ServiceOn), slice.Map(m.Declared.Targets, spec.Target.Part)...)
	}
	for _, attempt := range m.Attempts {
		if part := attempt.Part; part.Kind == "rdns" {
			m.Parts = append(m.Parts, spec.Part{Kind: spec.ReverseIPv4Part, Key: part.Key}, spec.Part{Kind: spec.ReverseIPv6Part, Key: part.Key})
		} else {
			m.Parts = append(m.Parts, part)
		}
	}
	for _, entry := range m.Ledger {
		m.Parts = append(m.Parts, entry.Part)
	}
	m.Declared, m.Attempts, m.Ledger = nil, nil, nil
	return m
}
