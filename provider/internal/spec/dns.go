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
		return "", advice("is not a full DNS name. Give one in ASCII, with no scheme or port, such as api.example.com.")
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

// HasReverseDNS reports whether the public addresses point to the hostname.
func (s *Spec) HasReverseDNS() bool { return s.Hostname.Set && !s.PrivateOnly() }

// Hostnames lists all of the load balancer's names, hostname first.
func (s *Spec) Hostnames() []input.Field[string] {
	return slices.Concat(given(s.Hostname), s.AdditionalHostnames.Value, given(s.PrivateHostname))
}

// IsPrivateName reports whether a name is known to point to private addresses alone.
func (s *Spec) IsPrivateName(hostname string) bool {
	return s.PrivateOnly() || Is(s.PrivateHostname, hostname)
}

// applyDNSDefaults also refuses the inputs that have nothing to act on.
func (s *Spec) applyDNSDefaults(report *input.Report) {
	repeats := func(name input.Field[string]) bool { return name.Known() && Is(s.Hostname, name.Value) }
	s.AdditionalHostnames.Value = slices.DeleteFunc(s.AdditionalHostnames.Value, repeats)
	if private := s.PrivateHostname; private.Known() {
		if slices.ContainsFunc(append(given(s.Hostname), s.AdditionalHostnames.Value...), func(name input.Field[string]) bool { return Is(name, private.Value) }) {
			report.Refuse(private.Meta, "%s is among the other names too, and one name cannot have both addresses. Choose another.", private.Value)
		}
		if !s.SubnetID.Set {
			report.Refuse(private.Meta, "%s needs a private address. Set subnetId or network, or remove the name.", private.Value)
		}
	}
	if s.DNSZone.Set && len(s.Hostnames()) == 0 {
		report.Refuse(s.DNSZone.Meta, "%q has no name to hold records for. Set hostname too, or remove dnsZone.", s.DNSZone.Value)
	}
	if !s.DNSZone.Set && s.DNSTTL.Known() {
		report.Warn(s.DNSTTL.Meta, "has no effect without dnsZone.")
	}
	if !s.DNSZone.Set && Is(s.OverwriteDNS, true) {
		report.Warn(s.OverwriteDNS.Meta, "has no effect without dnsZone.")
	}
	// Short, since a replaced load balancer has new addresses.
	s.DNSTTL = s.DNSTTL.Or(300)
}

// RecordSetsOf returns the parts that hold the addresses of a name, which is relative to zone.
func RecordSetsOf(name, zone string) Parts {
	return Parts{{ARecordPart, name, zone}, {AAAARecordPart, name, zone}}
}

// RecordSets returns the parts that hold the addresses of those hostnames that are known to lie in zone.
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
