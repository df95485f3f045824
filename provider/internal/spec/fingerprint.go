package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// A Fingerprint summarises a server that the stack manages, so that a later run can tell whether the server was changed
// in place.
type Fingerprint struct {
	ID input.Field[string] `pulumi:"id"`
	// TypeAndImage changes only when the server is resized or rebuilt, which restarts it.
	TypeAndImage input.Field[string] `pulumi:"typeAndImage"`
	// Digest is a hash of the server's properties and network attachments, except those known to be harmless to change.
	Digest input.Field[string] `pulumi:"digest"`
}

// Fingerprints are in the order of their servers' URNs.
type Fingerprints []Fingerprint

// Changed reports whether a server has changed in place since before. An unknown value counts as a change.
func (f Fingerprints) Changed(before Fingerprints) bool {
	return f.Restarted(before) || f.differ(before, func(of Fingerprint) input.Field[string] { return of.Digest })
}

// Restarted reports whether a server has been resized or rebuilt since before. An unknown value counts as a change.
func (f Fingerprints) Restarted(before Fingerprints) bool {
	return f.differ(before, func(of Fingerprint) input.Field[string] { return of.TypeAndImage })
}

// differ compares one field of the servers that are in both lists. It ignores a field that is unset in before, which an
// earlier release may have stored.
func (f Fingerprints) differ(before Fingerprints, field func(Fingerprint) input.Field[string]) bool {
	return slices.ContainsFunc(f, func(now Fingerprint) bool {
		return slices.ContainsFunc(before, func(was Fingerprint) bool {
			return Is(now.ID, was.ID.Value) && field(was).Set && !Is(field(now), field(was).Value)
		})
	})
}

// harmlessProperties are those of hcloud's Server that change without a restart and without touching its networks. A
// server with new userData is replaced, and status and datacenter change only in a refresh.
var harmlessProperties = []string{
	"name", "labels", "deleteProtection", "rebuildProtection", "backups", "backupWindow", "keepDisk",
	"allowDeprecatedImages", "ignoreRemoteFirewallIds", "shutdownBeforeDeletion",
	"userData", "status", "datacenter", "id", "urn",
}

// Significant returns those of a server's properties whose change in place may disturb it. It leaves out harmless ones,
// the provider's own notes, and empty values, which a refresh may add or drop.
func Significant(properties property.Map) property.Map {
	for name, value := range properties.All {
		if slices.Contains(harmlessProperties, name) || strings.HasPrefix(name, "__") || isEmpty(value) {
			properties = properties.Delete(name)
		}
	}
	return properties
}

func isEmpty(value property.Value) bool {
	return value.IsNull() || value.IsString() && value.AsString() == "" || value.IsNumber() && value.AsNumber() == 0 ||
		value.IsArray() && value.AsArray().Len() == 0
}

// DigestOf returns a short hash of properties. A value has the same hash whether or not it is secret.
func DigestOf(properties property.Map) string {
	var reveal func(resource.PropertyValue) (any, bool)
	reveal = func(value resource.PropertyValue) (any, bool) {
		if !value.IsSecret() {
			return nil, false
		}
		return value.SecretValue().Element.MapRepl(nil, reveal), true
	}
	return Digest(fmt.Sprint(resource.ToResourcePropertyMap(properties).MapRepl(nil, reveal)))
}
