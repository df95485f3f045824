// Command bench times the component against the same resources written by hand in Pulumi and in
// OpenTofu, on the simulator, and measures the traffic that each interrupting change loses. It also compares a NodeGroup
// with other ways to declare nodes. It runs from the root of the repository, and prints Markdown.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"strings"
	"time"
)

func main() {
	rounds := flag.Int("rounds", 3, "how often each contender runs; the median is reported")
	actionTimes := flag.String("action-times", "1s,200ms,5s", "how long the simulator's actions take; the large stacks, the outages and the groups use the first")
	only := flag.String("only", "", "print only one part: speed, outages or group")
	var group groupOptions
	flag.TextVar(&group.runs, "runs", regexp.MustCompile(""),
		"a regular expression that picks among the runs of the group part, by names such as 60/roll/group/hopeful")
	flag.StringVar(&group.logs, "logs", "", "a folder in which the group part saves the simulator's request logs")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *rounds, strings.Split(*actionTimes, ","), *only, group)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, rounds int, actionTexts []string, only string, group groupOptions) (err error) {
	if rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	actionTimes := make([]time.Duration, len(actionTexts))
	for i, text := range actionTexts {
		if actionTimes[i], err = time.ParseDuration(text); err != nil {
			return fmt.Errorf("-action-times: %w", err)
		}
	}
	parts := map[string]func() error{
		"speed":   func() error { return printSpeeds(ctx, rounds, actionTimes) },
		"outages": func() error { return printOutages(ctx, actionTimes[0]) },
		"group":   func() error { return printGroups(ctx, actionTimes[0], group) },
	}
	if only != "" && parts[only] == nil {
		return fmt.Errorf("-only: %q is none of speed, outages and group", only)
	}
	for _, name := range strings.Fields(cmp.Or(only, "speed outages group")) {
		if err := parts[name](); err != nil {
			return err
		}
	}
	return nil
}

func printSpeeds(ctx context.Context, rounds int, actionTimes []time.Duration) error {
	fmt.Printf("Medians of %d rounds on %d cores, against a simulated cloud.\n", rounds, runtime.NumCPU())
	three := func(n nodes) []contender { return []contender{components(1, n), byHand(n), openTofu(n)} }
	first := actionTimes[0]
	tables := []table{
		{"One selector", first, append(three(threeNodes),
			withKeyService(components(1, threeNodes)), components(largeStack, threeNodes), components(largeStack, threeNodes, "--parallel", "64"))},
		{"60 servers by ID", first, append(three(sixtyNodes), withKeyService(components(1, sixtyNodes)))},
		{"Public servers by ID", first, []contender{components(1, publicNodes(150)), components(1, publicNodes(75))}},
	}
	for _, actionTime := range actionTimes[1:] {
		tables = append(tables, table{"One selector", actionTime, three(threeNodes)})
	}
	for _, t := range tables {
		results, err := t.measure(ctx, rounds)
		if err != nil {
			return err
		}
		t.print(results)
	}
	return printRefusal(ctx)
}
