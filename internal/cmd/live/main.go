// Command live is the acceptance check that anyone with a Hetzner account can run. It deploys a load balancer with a
// NodeGroup of two servers, tries both, and asks Hetzner what the simulator has to guess. It runs from the root of the
// repository.
//
// It reaches Hetzner only if HCLOUDX_LIVE_TOKEN is set. Otherwise a second simulator stands in.
// HCLOUDX_LIVE_SERVER_TYPE and HCLOUDX_LIVE_LOCATION choose the servers and their place.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const tokenVariable = "HCLOUDX_LIVE_TOKEN"

// standIn takes the other side of every reading, so that the table has something to show.
var standIn = simulator.Options{
	AddressFirst: true, NoProgress: true, SlowDeletion: true, TargetLock: true, HopefulHealth: true,
}

func main() {
	project, release := chooseProject(os.Getenv, hcloud.Endpoint)
	err := run(context.Background(), project, os.Getenv, ".", os.Stdout)
	release()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// chooseProject never looks at HCLOUD_TOKEN, which people have set for their production.
func chooseProject(getenv func(string) string, hetzner string) (_ project, release func()) {
	if token := strings.TrimSpace(getenv(tokenVariable)); token != "" {
		return realProject(hetzner, token), func() {}
	}
	return simulatedProject(standIn)
}

// run leaves the project as empty as it must find it, however the check ends.
func run(ctx context.Context, p project, getenv func(string) string, checkout string, out io.Writer) (err error) {
	// This also keeps a second Ctrl-C, or a closed pipe, from ending the cleanup.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) }

	if p.site, err = chooseSite(ctx, p.client, getenv); err != nil {
		return err
	}
	if p.real {
		say("%s", p.bill())
	} else {
		say("%s is not set, so a simulator stands in for Hetzner.\n", tokenVariable)
	}
	if err := p.requireEmpty(ctx); err != nil {
		return err
	}
	if err := sleep(ctx, p.settleTime); err != nil { // It is time to read the bill, too.
		return err
	}
	defer func() {
		say("Removing whatever is left.")
		err = errors.Join(err, p.sweep(context.WithoutCancel(ctx)))
	}()

	var answers, guesses []string
	var simulatorErr error
	err = tryCluster(ctx, p, checkout, say, func(s scene) {
		say("Asking %d questions.", len(questions))
		var guessing sync.WaitGroup
		guessing.Go(func() { guesses, simulatorErr = askSimulator(ctx) })
		answers = askAll(ctx, p, s)
		guessing.Wait()
	})
	if answers == nil || ctx.Err() != nil {
		return err
	}
	if simulatorErr == nil {
		say("\n%s", compare(guesses, answers))
	}
	return errors.Join(err, simulatorErr)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
