package spec

import (
	"slices"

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
