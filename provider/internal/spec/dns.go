package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

var fullName = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]([a-z0-9-]{0,61}[a-z0-9])?$`)

func hostname(text string) (string, error) {
	name := strings.ToLower(strings.TrimSuffix(text, "."))
	if len(name) > 253 || !fullName.MatchString(name) {
		return "", ruleError("is not a full DNS name. " +
			"Give one in ASCII, with no scheme or port, such as api.example.com.")
	}
	return name, nil
}

func hostnameOrWildcard(text string) (string, error) {
	if parent, isWildcard := strings.CutPrefix(text, "*."); isWildcard {
		name, err := hostname(parent)
		return "*." + name, err
	}
	return hostname(text)
}

func zoneNameOrID(text string) (string, error) {
	if id, ok := ParseID(text); ok {
		return FormatID(id), nil
	}
	return hostname(text)
}

// RecordName returns host's name relative to zone, and false if host lies outside it.
func RecordName(host, zone string) (string, bool) {
	if host == zone {
		return "@", true
	}
	return strings.CutSuffix(host, "."+zone)
}

// HasReverseDNS reports whether the public addresses get reverse DNS entries for the hostname.
func (s *Spec) HasReverseDNS() bool { return s.Hostname.Set && !s.PrivateOnly() }

// Hostnames lists all of the load balancer's names, hostname first.
func (s *Spec) Hostnames() []input.Field[string] {
	return slices.Concat(nonEmpty(s.Hostname), s.AdditionalHostnames.Value, nonEmpty(s.PrivateHostname))
}

// MayDeclare reports whether the component manages DNS records for hostname, or might once its inputs are known.
func (s *Spec) MayDeclare(hostname string) bool {
	mayMatch := func(name input.Field[string]) bool { return name.Unknown || name.Value == hostname }
	return s.DNSZone.Set && slices.ContainsFunc(s.Hostnames(), mayMatch)
}

// IsPrivateName reports whether hostname is known to point only to private addresses.
func (s *Spec) IsPrivateName(hostname string) bool {
	return s.PrivateOnly() || Is(s.PrivateHostname, hostname)
}

// applyDNSDefaults fills in the DNS defaults, and reports DNS inputs that conflict or have no effect.
func (s *Spec) applyDNSDefaults(report *input.Report) {
	repeats := func(name input.Field[string]) bool { return name.Known() && Is(s.Hostname, name.Value) }
	s.AdditionalHostnames.Value = slices.DeleteFunc(s.AdditionalHostnames.Value, repeats)
	if private := s.PrivateHostname; private.Known() {
		otherNames := append(nonEmpty(s.Hostname), s.AdditionalHostnames.Value...)
		if slices.ContainsFunc(otherNames, func(name input.Field[string]) bool { return Is(name, private.Value) }) {
			report.Refuse(private.Meta, "%s is among the other names too, and one name cannot have both addresses. "+
				"Choose another.", private.Value)
		}
		if !s.SubnetID.Set {
			report.Refuse(private.Meta,
				"%s needs a private address. Set subnetId or network, or remove the name.", private.Value)
		}
	}
	if s.DNSZone.Set && len(s.Hostnames()) == 0 {
		report.Refuse(s.DNSZone.Meta,
			"%q has no name to hold records for. Set hostname too, or remove dnsZone.", s.DNSZone.Value)
	}
	if !s.DNSZone.Set && s.DNSTTL.Known() {
		report.Warn(s.DNSTTL.Meta, "has no effect without dnsZone.")
	}
	if !s.DNSZone.Set && Is(s.OverwriteDNS, true) {
		report.Warn(s.OverwriteDNS.Meta, "has no effect without dnsZone.")
	}
	// The default is short because a replacement load balancer has new addresses, which clients must learn quickly.
	s.DNSTTL = s.DNSTTL.Or(300)
}

// RecordSetsOf returns the A and AAAA parts of a name, which is relative to zone.
func RecordSetsOf(name, zone string) Parts {
	return Parts{{ARecordPart, name, zone}, {AAAARecordPart, name, zone}}
}

// RecordSets returns the A and AAAA parts of each hostname that is known and lies in zone.
func RecordSets(hostnames []input.Field[string], zone string) (parts Parts) {
	for _, hostname := range hostnames {
		if name, inside := RecordName(hostname.Value, zone); inside && hostname.Known() {
			parts = append(parts, RecordSetsOf(name, zone)...)
		}
	}
	return parts
}

// Hostname returns the full name of a record set.
func (p Part) Hostname() string { return strings.TrimPrefix(p.Key+"."+p.Zone, "@.") }
