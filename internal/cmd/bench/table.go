package main

import (
	"fmt"
	"slices"
	"time"
)

// printTable compares each contender with the first.
func printTable(actionTime time.Duration, contenders []contender, results [][]trial) {
	fmt.Printf("\nActions of %s. Each cell: time, requests.\n\n", actionTime)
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
