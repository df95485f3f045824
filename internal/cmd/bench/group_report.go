package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// printGroupTables prints a row for each outcome. outcomes[i] are those of runs[i].
func printGroupTables(runs []groupRun, outcomes [][]outcome) {
	var quiet, underTraffic strings.Builder
	for i, r := range runs {
		for j, o := range outcomes[i] {
			op, memory := r.operations[j], ""
			if o.pluginMB > 0 {
				memory = fmt.Sprintf("%.0f MB", o.pluginMB)
			}
			row := fmt.Sprintf("| %d | %s | %s | %s | %s |", r.size, op.key, r.wiring.title, o.cost(), memory)
			if !op.underTraffic {
				fmt.Fprintln(&quiet, row)
				continue
			}
			fmt.Fprintf(&underTraffic, "%s %s | %d of %d | %d |\n",
				row, map[bool]string{false: "unknown", true: "healthy"}[r.hopeful], len(o.failures), o.sent, o.fewestControlPlanes)
		}
	}
	const columns = "| Nodes | Operation | Wiring | Time, API requests | Plugin memory |"
	fmt.Printf("\nThree control planes, and workers. One run each.\n\n%s\n%s|\n%s", columns, strings.Repeat("| --- ", 5), &quiet)
	fmt.Printf("\nWith a request of %s to each load balancer every %s:\n\n", requestTime, requestInterval)
	fmt.Printf("%s A new target is at first | Requests failed | Fewest control planes that answer |\n%s|\n%s",
		columns, strings.Repeat("| --- ", 8), &underTraffic)
}

func (o outcome) cost() string { return fmt.Sprintf("%.1f s, %d", o.took.Seconds(), len(o.log)) }

// saveLog writes the requests to the API, and then the clients' failures, each with its second in the operation.
// It does nothing if dir is empty.
func (o outcome) saveLog(dir, name string) error {
	if dir == "" {
		return nil
	}
	var text strings.Builder
	second := func(t time.Time) float64 { return t.Sub(o.began).Seconds() }
	for _, r := range o.log {
		fmt.Fprintf(&text, "%.2f %d %s %s?%s %s\n", second(r.Time), r.Status, r.Method, r.Path, r.Query, strings.TrimSpace(r.Body))
	}
	for _, failure := range o.failures {
		fmt.Fprintf(&text, "%.2f failed: %v\n", second(failure.Began), failure.Err)
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, strings.ReplaceAll(name, "/", "-")+".log"), []byte(text.String()), 0o600)
}
