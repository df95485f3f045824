package visitor

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// A Report is what a [Visitor] saw.
type Report struct {
	Sent     int
	Failures []Failure
	// Answers counts the successful requests by their body, which is the name of the server.
	Answers map[string]int
	// Lost adds up the outages. Each lasts from a failed request to the next successful one, or to the last request.
	Lost time.Duration
	// Down is true if the last request failed.
	Down bool
}

// A Failure is a request that got no answer, or another status than 200.
type Failure struct {
	Began time.Time
	Err   error
}

func (r *Report) note(began time.Time, server string, err error) {
	if r.Down {
		r.Lost += began.Sub(r.Failures[len(r.Failures)-1].Began)
	}
	r.Sent++
	if r.Down = err != nil; r.Down {
		r.Failures = append(r.Failures, Failure{began, err})
		return
	}
	if r.Answers == nil {
		r.Answers = map[string]int{}
	}
	r.Answers[server]++
}

// Servers returns the names of those that answered, sorted.
func (r Report) Servers() []string { return slices.Sorted(maps.Keys(r.Answers)) }

// String sums the report up for a failed test, with each kind of error once.
func (r Report) String() string {
	counts := map[string]int{}
	for _, failure := range r.Failures {
		counts[failure.Err.Error()]++
	}
	text := fmt.Sprintf("%d of %d requests failed, for %s in all; answers: %v", len(r.Failures), r.Sent, r.Lost.Round(time.Millisecond), r.Answers)
	for _, message := range slices.Sorted(maps.Keys(counts)) {
		text += fmt.Sprintf("\n  %d × %s", counts[message], message)
	}
	return text
}
