package spec

import (
	"regexp"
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

func certificateDomain(text string) (string, error) {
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

func (s *Spec) checkDNS(report *input.Report) {
	if s.DNSZone.Set && !s.Hostname.Set {
		report.Refuse(s.DNSZone.Meta, "%q has no name to hold records for. Set hostname too, or remove dnsZone.", s.DNSZone.Value)
	}
}
