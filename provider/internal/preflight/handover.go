package preflight

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// assignNames decides who writes the records of hostname. hcloud's resources do if they can make them from nothing.
func (p *Plan) assignNames(ctx context.Context, project *cloud.Project) error {
	if err := p.noteLastRecords(ctx, project); err != nil {
		return err
	}
	declared := p.Declared.Value.Where(spec.Part.IsRecordSet)
	labels := map[spec.Part]map[string]string{}
	for _, part := range slices.Concat(declared, p.Memory.Ledger.Parts().Where(spec.Part.IsRecordSet)) {
		set, err := project.RecordSet(ctx, part)
		if err != nil {
			return err
		}
		if set != nil {
			labels[part] = set.Labels
		}
	}

	var publishesHostname bool
	if p.Passed, publishesHostname = passNames(p.Spec, p.Memory, p.Zone, declared, labels); publishesHostname {
		p.Published, p.Declared.Value = p.Spec.Hostnames(), p.Declared.Value.Without(declared)
	}
	p.Declared.Value = append(p.Declared.Value.Without(p.Passed), p.Passed...)
	p.Ending = p.Memory.Ledger.Retired(p.Declared.Value).Where(func(e memory.Entry) bool {
		return e.Stage == memory.Recorded && spec.Owns(spec.Publisher(p.Memory.Owner), labels[e.Part])
	}).Parts()
	return nil
}

// noteLastRecords puts the record sets of a format 1 stack in its ledger.
func (p *Plan) noteLastRecords(ctx context.Context, project *cloud.Project) error {
	m, last := &p.Memory, p.Memory.LastRecords
	if last == nil {
		return nil
	}
	m.LastRecords = nil
	zone, err := findZone(ctx, project, input.Of(last.Zone))
	name, inside := spec.RecordName(last.Hostname, zone)
	for _, part := range spec.RecordSetsOf(name, zone) {
		if err != nil || !inside || last.PrivateOnly && part.Kind == spec.AAAARecordPart {
			break
		}
		// One that is still ours and in the ledger may be a leftover, which only the guard can tell.
		var set *hcloud.ZoneRRSet
		if set, err = project.RecordSet(ctx, part); set != nil && (m.Ledger.Entry(part).Stage == "" || !spec.Owns(m.Owner, set.Labels)) {
			m.Ledger = m.Ledger.With(memory.Entry{Part: part, Stage: memory.Recorded})
		}
	}
	return err
}

// passNames returns the record sets that hcloud's resources must let go of, and whether they cannot keep those of hostname,
// which are the declared ones. labels has an entry for each set that exists.
func passNames(
	s *spec.Spec, m memory.Memory, zone string, declared spec.Parts, labels map[spec.Part]map[string]string,
) (passed spec.Parts, publishesHostname bool) {
	lost := func(part spec.Part) bool {
		_, exists := labels[part]
		return exists && !spec.Owns(m.Owner, labels[part])
	}
	among := func(names []input.Field[string], part spec.Part) bool {
		return part.Zone == zone && slices.ContainsFunc(names, func(name input.Field[string]) bool { return spec.Is(name, part.Hostname()) })
	}
	namesKnown := !s.DNSZone.Unknown && !input.Flatten(input.Of(s.Hostnames())).Unknown
	pass := func(published []input.Field[string]) {
		for _, entry := range m.Ledger {
			part := entry.Part
			moves := spec.Owns(m.Owner, labels[part]) && among(published, part)
			// The publisher deletes these records in this run, and a child that outlived them would pass for them later.
			ends := namesKnown && spec.Owns(spec.Publisher(m.Owner), labels[part]) && !among(s.Hostnames(), part)
			// There is one child of each kind.
			free := !slices.ContainsFunc(passed, func(other spec.Part) bool { return other.Kind == part.Kind })
			if free && !ends && (moves || lost(part) && inState(m, entry, labels[part])) {
				passed = append(passed, part)
			}
		}
	}

	pass(s.AdditionalHostnames.Value)
	publishesHostname = len(passed.Without(declared)) > 0 || slices.ContainsFunc(declared, func(part spec.Part) bool {
		return lost(part) && (!passed.Has(part) || s.OverwriteDNS.Value || spec.Owns(spec.Publisher(m.Owner), labels[part]))
	})
	if publishesHostname {
		pass(s.Hostnames())
	}
	return passed, publishesHostname
}

// inState reports whether the state holds a record set that has another owner now. Someone may also have made one anew.
func inState(m memory.Memory, entry memory.Entry, labels map[string]string) bool {
	return entry.Stage == memory.Recorded || entry.Run == 0 && labels[spec.PreviousOwnerLabel] == m.Owner
}
