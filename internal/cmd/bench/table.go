package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"
)

// A table compares contenders with its first.
type table struct {
	title      string
	actionTime time.Duration
	contenders []contender
}

// measure lets the contenders take turns, which spreads the machine's moods over all of them.
func (t table) measure(ctx context.Context, rounds int) ([][]trial, error) {
	results := make([][]trial, len(t.contenders))
	for round := range rounds {
		fmt.Fprintf(os.Stderr, "%s, actions of %s: round %d of %d.\n", t.title, t.actionTime, round+1, rounds)
		for i, c := range t.contenders {
			result, err := c.try(ctx, t.actionTime)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			results[i] = append(results[i], result)
		}
	}
	return results, nil
}

func (t table) print(results [][]trial) {
	contenders := t.contenders
	fmt.Printf("\n%s, actions of %s. Each cell: time, requests.\n\n", t.title, t.actionTime)
	fmt.Println("| | Create | Unchanged | Destroy | Plugin memory |\n| --- | --- | --- | --- | --- |")
	for i, c := range contenders {
		fmt.Print("| ", c.name)
		for p := range phases {
			fmt.Printf(" | %.2f s, %.0f", seconds(results[i], p), median(results[i], func(t trial) float64 { return t.requests[p] }))
		}
		if megabytes := median(results[i], func(t trial) float64 { return t.pluginMB }); megabytes > 0 {
			fmt.Printf(" | %.0f MB |\n", megabytes)
		} else {
			fmt.Println(" | |")
		}
	}

	for i := 1; i < len(contenders); i++ {
		above, below := 0, i
		if contenders[i].loadBalancers > 1 {
			above, below = i, 0
		}
		fmt.Printf("| %s ÷ %s", contenders[above].name, contenders[below].name)
		for p := range phases {
			fmt.Printf(" | %.2f", seconds(results[above], p)/seconds(results[below], p))
		}
		fmt.Println(" | |")
	}
}

func seconds(trials []trial, p phase) float64 {
	return median(trials, func(t trial) float64 { return t.seconds[p] })
}

func median(trials []trial, measure func(trial) float64) float64 {
	values := make([]float64, len(trials))
	for i, t := range trials {
		values[i] = measure(t)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
