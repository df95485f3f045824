package record

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Format 1 listed the parts in declared and attempts, and format 2 in a ledger.

type format1Declared struct {
	Ports   []int         `pulumi:"ports"`
	Targets []spec.Target `pulumi:"targets"`
}

type format1Attempt struct {
	Part spec.Part `pulumi:"name"`
}

type format2Entry struct {
	Part spec.Part `pulumi:"part"`
}

// Upgraded returns r in the current format.
func (r Record) Upgraded() Record {
	if r.Declared != nil {
		services := slice.Map(r.Declared.Ports, spec.ServiceOn)
		r.Parts = slices.Concat(services, slice.Map(r.Declared.Targets, spec.Target.Part))
	}
	for _, attempt := range r.Attempts {
		if part := attempt.Part; part.Kind == "rdns" {
			r.Parts = append(r.Parts,
				spec.Part{Kind: spec.ReverseIPv4Part, Key: part.Key},
				spec.Part{Kind: spec.ReverseIPv6Part, Key: part.Key})
		} else {
			r.Parts = append(r.Parts, part)
		}
	}
	for _, entry := range r.Ledger {
		r.Parts = append(r.Parts, entry.Part)
	}
	r.Declared, r.Attempts, r.Ledger = nil, nil, nil
	return r
}
