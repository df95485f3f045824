package simulator

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	soaFields      = 7
	soaSerialField = 2
	dnsPort        = 53
)

// nameServers are Hetzner's, since its provider and zone files name them. The simulator never contacts them.
var nameServers = []string{"hydrogen.ns.hetzner.com.", "oxygen.ns.hetzner.com.", "helium.ns.hetzner.de."}

// apexRRSets are those that every primary zone starts with.
func apexRRSets() []*rrset {
	return []*rrset{
		{Name: apex, Type: "SOA", Records: []record{{Value: nameServers[0] + " dns.hetzner.com. 0 86400 10800 3600000 3600"}}},
		{Name: apex, Type: "NS", Records: mapped(nameServers, func(name string) record { return record{Value: name} })},
	}
}

// editZone is act for a change that raises the zone's serial.
func (c *call) editZone(command string, z *zone, change func()) (reply, error) {
	return c.act(command, func() {
		change()
		z.edits++
	}, referTo(z))
}

// published returns a set's records as clients see them: the serial of an SOA record is Hetzner's to set.
func (z *zone) published(set *rrset) []record {
	if set.Type != "SOA" {
		return set.Records
	}
	day, _ := strconv.Atoi(z.Created.Format("20060102"))
	return mapped(set.Records, func(r record) record {
		if fields := strings.Fields(r.Value); len(fields) == soaFields {
			fields[soaSerialField] = strconv.Itoa(100*day + z.edits)
			r.Value = strings.Join(fields, " ")
		}
		return r
	})
}

type primaryNameServer = schema.ZoneCreateRequestPrimaryNameserver

// parsePrimaryNameServers checks those of a secondary zone, and fills in their ports.
func parsePrimaryNameServers(wanted []primaryNameServer) ([]primaryNameServer, error) {
	if len(wanted) == 0 {
		return nil, invalid("primary_nameservers", "a secondary zone needs at least one")
	}
	var servers []primaryNameServer
	for i, server := range wanted {
		path := fmt.Sprintf("primary_nameservers[%d].", i)
		server.Port = cmp.Or(server.Port, dnsPort)
		err := checkPort(path+"port", server.Port)
		if ip, _ := netip.ParseAddr(server.Address); !ip.IsGlobalUnicast() || ip.IsPrivate() {
			err = invalid(path+"address", "%q is not a public IP address", server.Address)
		}
		if _, keyErr := base64.StdEncoding.DecodeString(server.TSIGKey); keyErr != nil {
			err = invalid(path+"tsig_key", "is not in base64")
		}
		if server.TSIGKey != "" || server.TSIGAlgorithm != "" {
			err = cmp.Or(err, checkOneOf(path+"tsig_algorithm", server.TSIGAlgorithm, "hmac-md5", "hmac-sha1", "hmac-sha256"))
		}
		if err != nil {
			return nil, err
		}
		servers = append(servers, server)
	}
	return servers, nil
}

type primaryNameServersRequest struct {
	Servers []primaryNameServer `json:"primary_nameservers"`
}

func changePrimaryNameServers(c *call, z *zone, in primaryNameServersRequest) (reply, error) {
	if z.Mode == primaryMode {
		return reply{}, refuse("incorrect_zone_mode", "only a secondary zone has primary name servers")
	}
	servers, err := parsePrimaryNameServers(in.Servers)
	if err != nil {
		return reply{}, err
	}
	return c.act("change_primary_nameservers", func() { z.PrimaryNameServers = servers }, referTo(z))
}
