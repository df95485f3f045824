package input

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
)

// A Report gathers everything there is to say about a set of inputs, so that users get it at once.
// Each message starts with its input's path, gives the values involved, and ends with the remedy.
type Report struct {
	Redactor
	Problems, Warnings, Notes []string
	// Malformed is true once a value has been rejected.
	Malformed bool
}

// Refuse records a problem that must stop the run.
func (r *Report) Refuse(at Meta, format string, args ...any) { r.add(&r.Problems, at, format, args) }

// Warn records something that may be a mistake, or that interrupts traffic.
func (r *Report) Warn(at Meta, format string, args ...any) { r.add(&r.Warnings, at, format, args) }

// Note records something worth knowing.
func (r *Report) Note(at Meta, format string, args ...any) { r.add(&r.Notes, at, format, args) }

// Reject refuses a value that cannot be used at all. The value becomes unknown, so that later
// checks pass over it instead of reporting its consequences.
func (r *Report) Reject(at *Meta, format string, args ...any) {
	r.Refuse(*at, format, args...)
	at.Set, at.Unknown, r.Malformed = true, true, true
}

// Branch returns an empty report that hides the same secrets, for checks that run side by side.
func (r *Report) Branch() *Report { return &Report{Redactor: r.Redactor} }

// Merge adds those of a branch's findings that r lacks.
func (r *Report) Merge(branch *Report) {
	r.Problems = appendNew(r.Problems, branch.Problems...)
	r.Warnings = appendNew(r.Warnings, branch.Warnings...)
	r.Notes = appendNew(r.Notes, branch.Notes...)
	r.Malformed = r.Malformed || branch.Malformed
}

// Err lists all problems, and is nil if there are none.
func (r *Report) Err() error {
	switch len(r.Problems) {
	case 0:
		return nil
	case 1:
		return errors.New(r.Problems[0])
	default:
		return fmt.Errorf("%d problems:\n  - %s", len(r.Problems), strings.Join(r.Problems, "\n  - "))
	}
}

func (r *Report) add(to *[]string, at Meta, format string, args []any) {
	message := r.Sprintf(format, args...)
	if at.Path != "" {
		message = shorten(at.Path) + ": " + message
	}
	*to = appendNew(*to, message)
}

func appendNew(messages []string, more ...string) []string {
	for _, message := range more {
		if !slices.Contains(messages, message) {
			messages = append(messages, message)
		}
	}
	return messages
}

// Enumerate joins items for a message, and counts those beyond the first few.
func Enumerate[T any](items []T) string {
	const shown = 12
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", Enumerate(items[:shown]), len(items)-shown)
	}
	return strings.Join(slice.Map(items, func(item T) string { return fmt.Sprint(item) }), ", ")
}
