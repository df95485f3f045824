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
	firstLook = 250 * time.Millisecond
	// actionsPerLook keeps a look to one page.
	actionsPerLook = 25
	// actionTimeout is twice as long as an attach has been known to take.
	actionTimeout = 10 * time.Minute
	// actionTimeoutVariable shortens that, for runs against the simulator.
	actionTimeoutVariable = "HCLOUDX_ACTION_TIMEOUT"
)

// finish returns a function that takes what a call of hcloud-go returns, and waits for its action.
func finish(ctx context.Context, client *hcloud.Client) func(*hcloud.Action, *hcloud.Response, error) error {
	return func(action *hcloud.Action, _ *hcloud.Response, err error) error {
		if err != nil || action == nil {
			return err
		}
		return awaitActions(ctx, client, action)
	}
}

// awaitActions polls actions together, and returns the first failure. It watches the newest: when those end, the others mostly have.
func awaitActions(ctx context.Context, client *hcloud.Client, actions ...*hcloud.Action) error {
	shortened, _ := time.ParseDuration(os.Getenv(actionTimeoutVariable))
	timeout := cmp.Or(shortened, actionTimeout)
	running, err := unfinished(actions)
	for start, pause := time.Now(), firstLook; err == nil && len(running) > 0; {
		if time.Since(start) > timeout {
			return fmt.Errorf("action %d (%s) has not ended after %s: look at status.hetzner.com, and run `pulumi up` again once it has",
				running[0].ID, running[0].Command, timeout)
		}
		if err := Sleep(ctx, pause); err != nil {
			return err
		}
		older := max(0, len(running)-actionsPerLook)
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
			pause = max(pause, nextLook(time.Since(start), action.Progress))
		}
	}
	return err
}

func unfinished(actions []*hcloud.Action) ([]*hcloud.Action, error) {
	for _, action := range actions {
		if action.Status == hcloud.ActionStatusError {
			return nil, action.Error()
		}
	}
	return slices.DeleteFunc(slices.Clone(actions), func(action *hcloud.Action) bool { return action.Status != hcloud.ActionStatusRunning }), nil
}

// nextLook aims just past the end that an action's progress foretells. Hetzner does not promise that progress is even,
// so the pause keeps in proportion to the time so far. An action that shows none is seen to end at most 40% late.
func nextLook(elapsed time.Duration, percent int) time.Duration {
	pause := elapsed * 2 / 5
	if percent > 0 {
		pause = elapsed * time.Duration(104-percent) / time.Duration(percent)
	}
	return min(max(pause, elapsed/10, firstLook/2), 4*elapsed, 5*time.Second)
}
