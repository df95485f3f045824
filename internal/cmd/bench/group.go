package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"
)

const (
	smallFleet, largeFleet = 6, 60
	startInterval          = 3 * time.Second
)

// groupOptions are the flags of the group part.
type groupOptions struct {
	runs regexp.Regexp
	logs string
}

// A groupRun is some operations on one stack, in a simulator of its own.
type groupRun struct {
	wiring     wiring
	size       int
	pace       pace
	actionTime time.Duration
	hopeful    bool
	operations []operation
	// alone is true if the processor limits its speed, so that nothing else may run meanwhile.
	alone bool
}

func (r groupRun) name(op operation) string {
	return fmt.Sprint(r.size, "/", op.key, "/", r.wiring.key, map[bool]string{true: "/hopeful"}[r.hopeful])
}

// groupRuns lists the runs in the order of the tables' rows.
func groupRuns(actionTime time.Duration) (runs []groupRun) {
	for _, size := range []int{smallFleet, largeFleet} {
		base := groupRun{size: size, pace: realPace, actionTime: actionTime}
		if size == largeFleet {
			base.pace = quickPace
		}
		add := func(w wiring, hopeful, alone bool, operations ...operation) {
			r := base
			r.wiring, r.hopeful, r.alone, r.operations = w, hopeful, alone, operations
			runs = append(runs, r)
		}
		add(nodeGroup, false, true, firstDeploy, unchangedRun, destruction)
		add(plain, false, true, firstDeploy, unchangedRun, destruction)
		// A chain takes minutes for each of these, so they get a stack each.
		add(chain, false, false, firstDeploy, unchangedRun)
		add(chain, false, false, destruction)

		if size == largeFleet {
			base.actionTime = 0 // The actions of 60 nodes in a row would add several minutes.
		}
		for _, op := range []operation{roll, resize} {
			isThorough, wirings := size == smallFleet && op == roll, []wiring{nodeGroup, chain, plain}
			if isThorough {
				wirings = []wiring{nodeGroup, chain, gates, plain}
			}
			for _, w := range wirings {
				add(w, false, false, op)
				if isThorough || w.key == nodeGroup.key {
					add(w, true, false, op)
				}
			}
		}
	}
	return runs
}

// printGroups compares a NodeGroup with the other wirings. If a run fails, it still prints the others.
func printGroups(ctx context.Context, actionTime time.Duration, options groupOptions) error {
	runs := slices.DeleteFunc(groupRuns(actionTime), func(r groupRun) bool {
		return !slices.ContainsFunc(r.operations, func(op operation) bool { return options.runs.MatchString(r.name(op)) })
	})
	outcomes, failures := make([][]outcome, len(runs)), make([]error, len(runs))
	for i, r := range runs {
		if r.alone {
			outcomes[i], failures[i] = r.run(ctx, options.logs)
		}
	}
	// The others mostly wait, so they run side by side. Their starts are spread out, since those keep the processor busy.
	var running sync.WaitGroup
	for i, r := range runs {
		if !r.alone {
			running.Go(func() { outcomes[i], failures[i] = r.run(ctx, options.logs) })
			select {
			case <-time.After(startInterval):
			case <-ctx.Done():
			}
		}
	}
	running.Wait()
	printGroupTables(runs, outcomes)
	return errors.Join(failures...)
}

// run returns the outcome of each operation, up to the first that fails.
func (r groupRun) run(ctx context.Context, logs string) (outcomes []outcome, err error) {
	name := r.name(r.operations[0])
	err = r.withFleet(ctx, func(f *fleet) error {
		if r.operations[0] != firstDeploy {
			if err := f.populate(ctx); err != nil {
				return err
			}
		}
		f.SetActionTime(r.actionTime)
		for _, op := range r.operations {
			name = r.name(op)
			o, err := f.measure(ctx, op)
			if err := errors.Join(err, o.saveLog(logs, name)); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "%s: %s.\n", name, o.cost())
			outcomes = append(outcomes, o)
		}
		return nil
	})
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s has failed: %v\n", name, err)
		return outcomes, errors.New(name + " has failed")
	}
	return outcomes, nil
}
