// Command bench times the component against the same resources written by hand in Pulumi and in
// OpenTofu, on the simulator, and measures the traffic that each interrupting change loses. It runs
// from the root of the repository, and prints Markdown.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"time"
)

func main() {
	rounds := flag.Int("rounds", 3, "how often each contender runs; the median is reported")
	actionTimes := flag.String("action-times", "1s,200ms,5s", "how long the simulator's actions take; the large stack and the outages use the first")
	onlyOutages := flag.Bool("only-outages", false, "print only the table of traffic lost")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *rounds, strings.Split(*actionTimes, ","), *onlyOutages)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, rounds int, actionTexts []string, onlyOutages bool) (err error) {
	if rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	actionTimes := make([]time.Duration, len(actionTexts))
	for i, text := range actionTexts {
		if actionTimes[i], err = time.ParseDuration(text); err != nil {
			return fmt.Errorf("-action-times: %w", err)
		}
	}
	if !onlyOutages {
		if err := printSpeeds(ctx, rounds, actionTimes); err != nil {
			return err
		}
	}
	return printOutages(ctx, actionTimes[0])
}

func printSpeeds(ctx context.Context, rounds int, actionTimes []time.Duration) error {
	fmt.Printf("Medians of %d rounds on %d cores, against a simulated cloud.\n", rounds, runtime.NumCPU())
	for i, actionTime := range actionTimes {
		contenders := []contender{components(1), byHand(), openTofu()}
		if i == 0 {
			contenders = append(contenders, components(largeStack), components(largeStack, "--parallel", "64"))
		}

		// Taking turns spreads the machine's moods over all of them.
		results := make([][]trial, len(contenders))
		for round := range rounds {
			fmt.Fprintf(os.Stderr, "Actions of %s: round %d of %d.\n", actionTime, round+1, rounds)
			for j, c := range contenders {
				result, err := c.try(ctx, actionTime)
				if err != nil {
					return fmt.Errorf("%s: %w", c.name, err)
				}
				results[j] = append(results[j], result)
			}
		}
		printTable(actionTime, contenders, results)
	}
	return nil
}
