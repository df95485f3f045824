package model_test

import (
	"maps"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

const strangersIPv4, strangersIPv6 = "192.0.2.1", "2001:db8:ffff::1"

const strangersPrefix = "theirs"

// declareStrangersName lets a stranger point a new name elsewhere, and declares that name.
func declareStrangersName(w *world, d *declaration) {
	name := w.uniqueName(strangersPrefix)
	w.addStrangersRecord(name, hcloud.ZoneRRSetTypeA, strangersIPv4)
	if w.chance(2) {
		w.addStrangersRecord(name, hcloud.ZoneRRSetTypeAAAA, strangersIPv6)
	}
	if d.dns = true; w.chance(2) {
		d.hostname = name + "." + zoneName
	} else {
		d.additional = append(d.additional, name+"."+zoneName)
	}
}

func (w *world) addStrangersRecord(name string, kind hcloud.ZoneRRSetType, value string) {
	made, _, err := w.cloud.Client().Zone.CreateRRSet(w.t.Context(), &hcloud.Zone{Name: zoneName},
		hcloud.ZoneRRSetCreateOpts{Name: name, Type: kind, Records: []hcloud.ZoneRRSetRecord{{Value: value}}})
	require.NoError(w.t, err)
	w.strangersRecords[recordPart(made.RRSet)] = value
	w.note("outside: a stranger makes %s", recordPart(made.RRSet))
}

func (w *world) isStrangers(name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(w.strangersRecords)), func(set harm.Part) bool { return set.Name() == withinZone(name) })
}

// mendOverwrite sets overwriteDns while a name is a stranger's, and now and then leaves it on afterwards.
func (w *world) mendOverwrite(d *declaration) {
	switch {
	case !d.dns || !slices.ContainsFunc(d.names(), w.isStrangers):
		d.overwrite = d.overwrite && w.chance(2)
	case w.canServe():
		d.overwrite = true
	default: // It would never be healthy.
		d.additional = slices.DeleteFunc(d.additional, w.isStrangers)
		d.hostname = onlyIf(!w.isStrangers(d.hostname), d.hostname)
	}
}

// maybeForgetOverwrite declares a stranger's name without overwriteDns, which must be refused.
func (w *world) maybeForgetOverwrite() {
	d := &w.declared
	if !d.dns || !slices.ContainsFunc(d.names(), w.isStrangers) || !w.chance(3) {
		return
	}
	w.tally.add("a stranger's name without overwriteDns")
	d.overwrite = false
	w.writeProgram(w.declaredInputs())
	require.Contains(w.t, w.run(up, fault{}).errors(), "Set overwriteDns")
	w.declare()
}

// addStrangersRecords tells the judge which of them a command may take. Those must stay until they are changed in place.
func (w *world) addStrangersRecords(run *harm.Run, c command) {
	run.OthersRecords = harm.Parts{}
	for set := range w.strangersRecords {
		if c.has("up") && w.declared.overwrite && w.declared.hasRecordsFor(set) {
			run.Live[set] = harm.Current
		} else {
			run.OthersRecords[set] = ""
		}
	}
}

// noteTakenRecords follows a run's writes, which the judge has yet to approve.
func (w *world) noteTakenRecords(writes []harm.Write) {
	for _, write := range writes {
		if write.Outcome == harm.Done && w.strangersRecords.Has(write.Part) && (write.Addresses != nil || write.Effect == harm.Removes) {
			w.tally.add("record sets taken from a stranger")
			delete(w.strangersRecords, write.Part)
		}
	}
}

func (w *world) checkStrangersRecords() {
	got := harm.Parts{}
	for _, set := range w.addressSets() {
		if value := set.Records[0].Value; set.Labels[ownerLabel] == "" && (value == strangersIPv4 || value == strangersIPv6) {
			got[recordPart(set)] = value
		}
	}
	require.Equal(w.t, w.strangersRecords, got)
}
