package spec

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// A Name is a DNS entry or a managed certificate. Unlike a service or target, it does not show on
// the load balancer or go with it, so a run that dies before recording one would lose track of it.
type Name struct {
	Kind NameKind `pulumi:"kind"`
	// Key is a record's name within Zone, the hostname in reverse DNS, or a [CertificateKey].
	Key  string `pulumi:"key"`
	Zone string `pulumi:"zone"`
}

// A NameKind says what a [Name] names. Those of records are their DNS types.
type NameKind string

// The kinds of name.
const (
	ARecord     NameKind = "A"
	AAAARecord  NameKind = "AAAA"
	ReverseDNS  NameKind = "rdns"
	Certificate NameKind = "certificate"
)

// Names lists the declared names that are known. zone is dnsZone's name, or empty if there is no such zone.
func (s *Spec) Names(zone string) (names []Name) {
	if s.Hostname.Known() && s.HasReverseDNS() {
		names = append(names, Name{Kind: ReverseDNS, Key: s.Hostname.Value})
	}
	if key, inside := RecordName(s.Hostname.Value, zone); inside && zone != "" {
		names = append(names, Name{ARecord, key, zone})
		if !s.PrivateOnly() {
			names = append(names, Name{AAAARecord, key, zone})
		}
	}
	for _, service := range s.Listeners {
		if key := CertificateKey(service); key.Known() {
			names = append(names, Name{Kind: Certificate, Key: key.Value})
		}
	}
	return names
}

// CertificateKey stands for a service's managed certificate. It is not set if there is none.
func CertificateKey(service Service) input.Field[string] {
	if !service.ManagedCertificateDomains.Set {
		return input.Field[string]{}
	}
	domains := input.Flatten(service.ManagedCertificateDomains)
	return input.Of(Digest(strings.Join(domains.Value, ",")), input.Mark{Unknown: domains.Unknown})
}

// CertificateName is a managed certificate's name at Hetzner.
func CertificateName(owner, key string) string { return "hcloudx-" + owner + "-" + key }

// Digest stands for text in a name.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}
