package model_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

func (w *world) note(format string, args ...any) {
	w.history = append(w.history, fmt.Sprintf(format, args...))
}

// noteRun adds a run to the history, with enough to find a cause without running it again.
func (w *world) noteRun(c command, f fault, o outcome) {
	w.tally.add("engine runs")
	for _, word := range c {
		w.tally.add("command: " + word)
	}
	line := c.String() + ": " + cmp.Or(onlyIf(o.Err != nil, "failed"), "ok")
	if o.struck != "" {
		w.tally.add("fault: " + o.struck)
		line += fmt.Sprintf(" under %s (struck by write %d)", f, o.firstAt)
	}
	w.note("%s", line)

	var writes, steps []string
	for i, write := range o.writes {
		writes = append(writes, fmt.Sprint(i+1, " ", write))
	}
	for _, step := range o.Changes() {
		steps = append(steps, step.Op+" "+step.Name)
	}
	w.noteList("steps", steps)
	w.noteList("writes", writes)
	warnings := slices.DeleteFunc(shortened(o.Messages("warning"), 160), func(line string) bool { return slices.Contains(w.warned, line) })
	w.warned = append(w.warned, warnings...)
	w.noteList("new warnings", warnings)
	w.noteList("errors", shortened(o.Messages("error"), 500))
	if o.Err != nil && o.struck != killed && len(o.Messages("error")) == 0 {
		w.noteList("output", shortened([]string{o.Output}, 500))
	}
}

func (w *world) noteList(title string, items []string) {
	if len(items) > 0 {
		w.note("  %s: %s", title, strings.Join(items, "; "))
	}
}

// boilerplate is what the engine and the hcloud plugin say around every failure.
var boilerplate = regexp.MustCompile(`^update (failed|canceled)$|(?s)^(sdk-v2/|\[ERROR\]).*|.* has a problem: .*context canceled$|` +
	`urn:pulumi:\S*::|1 error occurred:|An unexpected error was encountered during an API request.`)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// shortened puts each message on one line of limited length, and drops repeats.
func shortened(messages []string, limit int) (lines []string) {
	for _, message := range messages {
		line := fmt.Sprintf("%.*s", limit, oneLine(boilerplate.ReplaceAllString(message, "")))
		if line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
