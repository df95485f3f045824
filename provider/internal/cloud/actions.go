package cloud

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
)

const (
	firstPollDelay = 250 * time.Millisecond
	// actionsPerPoll keeps a poll to one page of results, and so to one request.
	actionsPerPoll = 25
	// actionTimeout is twice the longest time that attaching to a network has been known to take.
	actionTimeout = 10 * time.Minute
	// actionTimeoutVariable overrides actionTimeout, for runs against the simulator.
	actionTimeoutVariable = "HCLOUDX_ACTION_TIMEOUT"
)

// waitFor returns a function that takes the results of an hcloud-go call and waits for the action that the call
// started: waitFor(ctx, client)(client.LoadBalancer.AddService(...)).
func waitFor(ctx context.Context, client *hcloud.Client) func(*hcloud.Action, *hcloud.Response, error) error {
	return func(action *hcloud.Action, _ *hcloud.Response, err error) error {
		if err != nil || action == nil {
			return err
		}
		return awaitActions(ctx, client, action)
	}
}

// awaitActions waits for all actions to end, and returns the first failure. It polls the newest ones first, because the
// older ones have usually ended by the time that those do.
func awaitActions(ctx context.Context, client *hcloud.Client, actions ...*hcloud.Action) error {
	override, _ := time.ParseDuration(os.Getenv(actionTimeoutVariable))
	timeout := cmp.Or(override, actionTimeout)
	running, err := unfinished(actions)
	for start, pause := time.Now(), firstPollDelay; err == nil && len(running) > 0; {
		if time.Since(start) > timeout {
			return fmt.Errorf("action %d (%s) has not ended after %s: look at status.hetzner.com, "+
				"and run `pulumi up` again once it has", running[0].ID, running[0].Command, timeout)
		}
		if err := Sleep(ctx, pause); err != nil {
			return err
		}
		older := max(0, len(running)-actionsPerPoll)
		ids := slice.Map(running[older:], func(action *hcloud.Action) int64 { return action.ID })
		var newest []*hcloud.Action
		if newest, _, err = client.Action.List(ctx, hcloud.ActionListOpts{ID: ids}); err != nil {
			return err
		}
		if len(newest) < len(ids) {
			return fmt.Errorf("%w: it does not list all of the actions %v", ErrNotYet, ids)
		}
		newest, err = unfinished(newest)
		running, pause = append(running[:older], newest...), 0
		for _, action := range newest {
			pause = max(pause, nextPollDelay(time.Since(start), action.Progress))
		}
	}
	return err
}

// unfinished returns the actions that are still running, or the error of the first that failed.
func unfinished(actions []*hcloud.Action) ([]*hcloud.Action, error) {
	for _, action := range actions {
		if action.Status == hcloud.ActionStatusError {
			return nil, action.Error()
		}
	}
	ended := func(action *hcloud.Action) bool { return action.Status != hcloud.ActionStatusRunning }
	return slices.DeleteFunc(slices.Clone(actions), ended), nil
}

// nextPollDelay returns the time until just after an action should end, extrapolated from its progress. Progress may be
// uneven, so the delay is bounded in proportion to the elapsed time. If the action reports no progress, the delay is
// 40% of the elapsed time.
func nextPollDelay(elapsed time.Duration, percent int) time.Duration {
	pause := elapsed * 2 / 5
	if percent > 0 {
		pause = elapsed * time.Duration(104-percent) / time.Duration(percent)
	}
	return min(max(pause, elapsed/10, firstPollDelay/2), 4*elapsed, 5*time.Second)
}
