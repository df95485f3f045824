// Command live is the acceptance check that anyone with a Hetzner account can run. It deploys a load balancer with two
// servers, tries it, and asks Hetzner what the simulator has to guess. It runs from the root of the repository.
//
// It reaches Hetzner only if HCLOUDX_LIVE_TOKEN is set. Otherwise a second simulator stands in.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	tokenVariable = "HCLOUDX_LIVE_TOKEN"
	bill          = `This makes in your Hetzner project, and removes again: two cx23 servers with public addresses, two lb11 load
balancers, two volumes of 10 GB and a Floating IP, all of which Hetzner bills for at least an hour; and networks, firewalls and a DNS zone,
which are free. It takes about ten minutes. Everything gets the label ` + label + `. Ctrl-C stops the check and cleans up.
`
)

func main() {
	project, release := chooseProject(os.Getenv, hcloud.Endpoint)
	err := run(context.Background(), project, ".", os.Stdout)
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
	// It takes the other side of every reading, so that the table has something to show.
	return simulatedProject(simulator.Options{AddressFirst: true, NoProgress: true, SlowDeletion: true, TargetLock: true})
}

// run leaves the project as empty as it must find it, however the check ends.
func run(ctx context.Context, p project, checkout string, out io.Writer) (err error) {
	// This also keeps a second Ctrl-C, or a closed pipe, from ending the cleanup.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) }

	if p.real {
		say("%s", bill)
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

	var answers []string
	err = tryCluster(ctx, p, checkout, say, func(s scene) {
		say("Asking %d questions.", len(questions))
		answers = askAll(ctx, p, s)
	})
	if answers == nil || ctx.Err() != nil {
		return err
	}
	guesses, simulatorErr := askSimulator(ctx)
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
