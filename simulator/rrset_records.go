package simulator

import (
	"cmp"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const maxRecords = 50

func checkRecords(rrsetType string, records []record) error {
	if len(records) == 0 || len(records) > maxRecords {
		return invalid("records", "must have between 1 and %d entries", maxRecords)
	}
	if len(records) > 1 && (rrsetType == "SOA" || rrsetType == "CNAME") {
		return invalid("records", "must have one entry for the type %s", rrsetType)
	}
	for i, r := range records {
		if !isRecordValue(rrsetType, r.Value) {
			return invalid("records", "%q is not a valid %s record", r.Value, rrsetType)
		}
		if indexOfValue(records, r) != i {
			return invalid("records", "%q is given twice", r.Value)
		}
	}
	return nil
}

func isRecordValue(rrsetType, value string) bool {
	ip, _ := netip.ParseAddr(value)
	switch rrsetType {
	case "A":
		return ip.Is4()
	case "AAAA":
		return ip.Is6()
	case "SOA":
		return len(strings.Fields(value)) == soaFields
	default:
		return value != ""
	}
}

func indexOfValue(records []record, wanted record) int {
	return slices.IndexFunc(records, func(r record) bool { return r.Value == wanted.Value })
}

func setRecords(c *call, set zonedRRSet, in schema.ZoneRRSetSetRecordsRequest) (reply, error) {
	if err := checkRecords(set.Type, in.Records); err != nil {
		return reply{}, err
	}
	return c.editZone("set_rrset_records", set.zone, func() { set.Records = in.Records })
}

// addRecords creates the RRSet if need be.
func addRecords(c *call, z *zone, in schema.ZoneRRSetAddRecordsRequest) (reply, error) {
	const command = "add_rrset_records"
	set := z.rrset(c.args[1], c.args[2])
	if set == nil {
		set, err := z.newRRSet(schema.ZoneCreateRequestRRSet{Name: c.args[1], Type: c.args[2], TTL: in.TTL, Records: in.Records})
		if err != nil {
			return reply{}, err
		}
		return c.editZone(command, z, func() { z.RRSets = append(z.RRSets, set) })
	}

	all := slices.Concat(set.Records, in.Records)
	err := cmp.Or(set.checkUnprotected(), checkTTL(in.TTL), checkRecords(set.Type, in.Records), checkRecords(set.Type, all))
	if err == nil && in.TTL != nil && valueOr(set.TTL, *in.TTL) != *in.TTL {
		err = invalid("ttl", "must be the RRSet's, which is %d", *set.TTL)
	}
	if err != nil {
		return reply{}, err
	}
	return c.editZone(command, z, func() { set.Records, set.TTL = all, cmp.Or(set.TTL, in.TTL) })
}

// removeRecords deletes the RRSet with its last record.
func removeRecords(c *call, set zonedRRSet, in schema.ZoneRRSetRemoveRecordsRequest) (reply, error) {
	if err := cmp.Or(set.checkHolds(in.Records), set.checkRemovable()); err != nil {
		return reply{}, err
	}
	return c.editZone("remove_rrset_records", set.zone, func() {
		set.Records = filter(set.Records, func(r record) bool { return indexOfValue(in.Records, r) < 0 })
		if len(set.Records) == 0 {
			set.remove()
		}
	})
}

// updateRecords changes comments.
func updateRecords(c *call, set zonedRRSet, in schema.ZoneRRSetSetRecordsRequest) (reply, error) {
	if err := set.checkHolds(in.Records); err != nil {
		return reply{}, err
	}
	r, err := c.editZone("update_rrset_records", set.zone, func() {
		for _, changed := range in.Records {
			set.Records[indexOfValue(set.Records, changed)] = changed
		}
	})
	r.status = http.StatusOK // As Hetzner documents, unlike the other actions of an RRSet.
	return r, err
}

func (set *rrset) checkHolds(records []record) error {
	if missing, found := first(records, func(r record) bool { return indexOfValue(set.Records, r) < 0 }); found {
		return invalid("records", "%s has no record %q", set.id(), missing.Value)
	}
	return checkRecords(set.Type, records)
}
