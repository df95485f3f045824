package input

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
)

// A Report collects the problems, warnings and notes about a set of inputs, so that users see all of them in one run.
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

// RefuseIf refuses if the condition holds, and otherwise only warns.
func (r *Report) RefuseIf(refuse bool, at Meta, format string, args ...any) {
	if refuse {
		r.Refuse(at, format, args...)
	} else {
		r.Warn(at, format, args...)
	}
}

// Note records something worth knowing.
func (r *Report) Note(at Meta, format string, args ...any) { r.add(&r.Notes, at, format, args) }

// Reject refuses a value that cannot be used at all. It marks the value as unknown, so that later checks skip it and do
// not report follow-on errors.
func (r *Report) Reject(at *Meta, format string, args ...any) {
	r.Refuse(*at, format, args...)
	at.Set, at.Unknown, r.Malformed = true, true, true
}

// Branch returns an empty report that hides the same secrets, for a check that runs concurrently with others.
func (r *Report) Branch() *Report { return &Report{Redactor: r.Redactor} }

// Merge adds the messages of branch to r, without duplicates.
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

// Enumerate joins items with commas for a message. A long list is cut short, and ends with "and N more".
func Enumerate[T any](items []T) string {
	const shown = 12
	if len(items) > shown {
		return fmt.Sprintf("%s and %d more", Enumerate(items[:shown]), len(items)-shown)
	}
	return strings.Join(slice.Map(items, func(item T) string { return fmt.Sprint(item) }), ", ")
}

// EnumerateOrNone is [Enumerate] for a list that may be empty.
func EnumerateOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return Enumerate(names)
}
