package model_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

const (
	defaultTTL = 300
	innerName  = "inner." + zoneName
)

var nameEdits = []edit{
	{"hostname", editHostname},
	{"additional names", editAdditionalNames},
	{"a name changes places", moveName},
	{"privateHostname", editInnerName},
	{"a stranger's name", declareStrangersName},
	{"TTL", func(w *world, d *declaration) { d.ttl = pick(w, 0, 60, 3600) }},
}

// dwellOnNames gives a life names from its start, and edits them more often than all else. They go wrong in combination.
func (w *world) dwellOnNames() {
	w.tally.add("lives: mostly about names")
	w.edits = slices.Concat(edits, slices.Repeat(nameEdits, 5))
	editHostname(w, &w.declared)
	w.applySome(nameEdits, 1)
}

func editHostname(w *world, d *declaration) {
	d.hostname, d.dns = pick(w, "", "api."+zoneName, zoneName), !w.chance(3)
}

func editAdditionalNames(w *world, d *declaration) {
	d.additional, d.dns = someOf(w, zoneName, "api."+zoneName, "www."+zoneName, "*.apps."+zoneName), !w.chance(6)
}

func editInnerName(_ *world, d *declaration) { d.inner = !d.inner }

// moveName puts hostname in the list, and may take another from there. A wildcard cannot be hostname.
func moveName(w *world, d *declaration) {
	plain := slices.DeleteFunc(slices.Clone(d.additional), func(name string) bool { return name[0] == '*' })
	next := pick(w, append(plain, pick(w, "", "api."+zoneName))...)
	d.additional = slices.DeleteFunc(append(d.additional, d.hostname), func(name string) bool { return name == "" || name == next })
	d.hostname, d.dns = next, true
}

// names lists each name once.
func (d *declaration) names() []string {
	all := slices.Concat(onlyIf(d.hostname != "", []string{d.hostname}), d.additional, onlyIf(d.inner, []string{innerName}))
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func withinZone(name string) string {
	return cmp.Or(strings.TrimSuffix(strings.TrimSuffix(name, zoneName), "."), "@")
}

// records are the declared record sets.
func (d *declaration) records() harm.Parts {
	parts := harm.Parts{}
	for _, name := range onlyIf(d.dns, d.names()) {
		parts[harm.Record.Of(withinZone(name)+"/A")] = harm.Current
		if !d.private && name != innerName {
			parts[harm.Record.Of(withinZone(name)+"/AAAA")] = harm.Current
		}
	}
	return parts
}

// hasRecordsFor reports whether a record set's name is declared, whatever its type.
func (d *declaration) hasRecordsFor(set harm.Part) bool {
	return d.records().Has(harm.Record.Of(set.Name() + "/A"))
}

// namesChange reports whether the next run is likely to write a record.
func (w *world) namesChange() bool {
	d, was := &w.declared, cmp.Or(w.settled, &declaration{})
	return !maps.Equal(d.records(), was.records()) || d.dns && (d.ttl != was.ttl || !slices.Equal(d.locations, was.locations))
}

func (w *world) mendNames(d *declaration) {
	w.mendOverwrite(d)
	d.inner = d.inner && d.subnet != nil
	d.dns = d.dns && len(d.names()) > 0
}

func (w *world) addressSets() []*hcloud.ZoneRRSet {
	addresses := hcloud.ZoneRRSetListOpts{Type: []hcloud.ZoneRRSetType{hcloud.ZoneRRSetTypeA, hcloud.ZoneRRSetTypeAAAA}}
	sets, err := w.cloud.Client().Zone.AllRRSetsWithOpts(w.t.Context(), &hcloud.Zone{Name: zoneName}, addresses)
	require.NoError(w.t, err)
	return sets
}

// recordSets returns those of the stack.
func (w *world) recordSets() []*hcloud.ZoneRRSet {
	return slices.DeleteFunc(w.addressSets(), func(set *hcloud.ZoneRRSet) bool { return w.strangersRecords.Has(recordPart(set)) })
}

func (w *world) liveRecords(lbs ...schema.LoadBalancer) harm.Parts {
	parts := harm.Parts{}
	for _, set := range w.recordSets() {
		parts[recordPart(set)] = cmp.Or(onlyIf(pointsTo(set, lbs...), harm.Current), harm.Stale)
	}
	return parts
}

func pointsTo(set *hcloud.ZoneRRSet, lbs ...schema.LoadBalancer) bool {
	return slices.ContainsFunc(set.Records, func(r hcloud.ZoneRRSetRecord) bool { return slices.Contains(addressesOf(lbs...), r.Value) })
}

// checkRecords requires each declared name to point to all of lbs, and no other name to be left.
func (w *world) checkRecords(lbs ...schema.LoadBalancer) {
	d := &w.declared
	var want, got []string
	for part := range d.records() {
		for _, lb := range lbs {
			address := lb.PublicNet.IPv4.IP
			if d.private || part.Name() == withinZone(innerName) {
				address = lb.PrivateNet[0].IP
			} else if strings.HasSuffix(part.Key, "/AAAA") {
				address = lb.PublicNet.IPv6.IP
			}
			want = append(want, fmt.Sprint(part, " ", cmp.Or(d.ttl, defaultTTL), " ", address))
		}
	}
	for _, set := range w.recordSets() {
		require.NotNil(w.t, set.TTL, "the TTL of %s", set.ID)
		require.True(w.t, set.Labels[ownerLabel] != "" || strings.HasPrefix(set.Name, strangersPrefix), "%s has no owner", set.ID)
		for _, record := range set.Records {
			got = append(got, fmt.Sprint(recordPart(set), " ", *set.TTL, " ", record.Value))
		}
	}
	require.ElementsMatch(w.t, want, got)
}

// outputsBesideNames requires certSans to have the declared names and no other of the zone, and returns the other outputs.
func (w *world) outputsBesideNames() map[string]any {
	outputs, err := w.stack.Outputs()
	require.NoError(w.t, err)
	sans, _ := outputs["certSans"].([]any)
	require.ElementsMatch(w.t, w.declared.names(), slices.DeleteFunc(sans, func(san any) bool { return !strings.HasSuffix(fmt.Sprint(san), zoneName) }))
	delete(outputs, "certSans")
	return outputs
}
