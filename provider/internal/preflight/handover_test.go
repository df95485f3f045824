package preflight

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestWhoKeepsTheRecordsOfHostname(t *testing.T) {
	www, old := spec.RecordSetsOf("www", "example.com")[0], spec.RecordSetsOf("old", "example.com")[0]
	ours, theirs := map[string]string{spec.OwnerLabel: "us"}, map[string]string{spec.OwnerLabel: "them"}
	takenFromUs := map[string]string{spec.OwnerLabel: "them", spec.PreviousOwnerLabel: "us"}
	type labels = map[spec.Part]map[string]string
	for name, tc := range map[string]struct {
		entry      memory.Entry
		labels     labels
		additional []string
		overwrite  bool
		passed     spec.Parts
		publishes  bool
	}{
		"a new name":              {},
		"ours":                    {entry: memory.Entry{Part: www, Stage: memory.Recorded}, labels: labels{www: ours}},
		"another's":               {labels: labels{www: theirs}, publishes: true},
		"made first by another":   {entry: memory.Entry{Part: www, Stage: memory.Making}, labels: labels{www: theirs}, publishes: true},
		"taken from us":           {entry: memory.Entry{Part: www, Stage: memory.Recorded}, labels: labels{www: theirs}, passed: spec.Parts{www}},
		"taken back":              {memory.Entry{Part: www, Stage: memory.Recorded}, labels{www: theirs}, nil, true, spec.Parts{www}, true},
		"an old name that goes":   {entry: memory.Entry{Part: old, Stage: memory.Recorded}, labels: labels{old: ours}},
		"an old name that stays":  {memory.Entry{Part: old, Stage: memory.Recorded}, labels{old: ours}, []string{"old.example.com"}, false, spec.Parts{old}, true},
		"an old name, made anew":  {entry: memory.Entry{Part: old, Stage: memory.Released}, labels: labels{old: theirs}},
		"an old name, then taken": {memory.Entry{Part: old, Stage: memory.Released}, labels{old: takenFromUs}, nil, false, spec.Parts{old}, true},
	} {
		s := &spec.Spec{Args: spec.Args{
			Hostname: input.Of("www.example.com"), AdditionalHostnames: input.ListOf(tc.additional...), OverwriteDNS: input.Of(tc.overwrite),
		}}
		m := memory.Memory{Owner: "us", Ledger: memory.Ledger{tc.entry}}
		passed, publishes := passNames(s, m, "example.com", spec.Parts{www}, tc.labels)
		assert.Equal(t, tc.passed, passed, name)
		assert.Equal(t, tc.publishes, publishes, name)
	}
}

func TestAFormerHostnameKeepsItsChildrenWhileTheNamesAreUnknown(t *testing.T) {
	t.Parallel()
	old := spec.Part{Kind: spec.ARecordPart, Key: "old", Zone: "example.com"}
	m := memory.Memory{Owner: "us", Ledger: memory.Ledger{{Part: old, Stage: memory.Recorded}}}
	labels := map[spec.Part]map[string]string{old: {spec.OwnerLabel: spec.Publisher("us")}}
	unknown := input.Of("", input.Mark{Unknown: true})
	for name, tc := range map[string]struct {
		args   spec.Args
		passed spec.Parts
	}{
		"it is not among them": {spec.Args{AdditionalHostnames: input.ListOf("new.example.com")}, nil},
		"a name is unknown":    {spec.Args{AdditionalHostnames: input.Of([]input.Field[string]{unknown})}, spec.Parts{old}},
		"the zone is unknown":  {spec.Args{AdditionalHostnames: input.ListOf("new.example.com"), DNSZone: unknown}, spec.Parts{old}},
	} {
		passed, _ := passNames(&spec.Spec{Args: tc.args}, m, "example.com", nil, labels)
		assert.Equal(t, tc.passed, passed, name)
	}
}
