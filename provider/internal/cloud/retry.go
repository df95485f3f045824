package cloud

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	provider "github.com/pulumi/pulumi-go-provider"
)

// ErrNotYet marks a failure that is expected to go away after a wait, so it is retried.
var ErrNotYet = errors.New("the cloud has not caught up")

// ErrTokenRejected means that the API token is wrong or revoked.
var ErrTokenRejected = errors.New(
	"the Hetzner Cloud API rejects the token: put a valid one for this project in " + tokenSources)

// A read gives up within seconds, so that a preview fails fast. A change is retried for half a minute, since giving up
// may leave traffic interrupted.
const (
	readAttempts   = 6
	readTimeouts   = 2 // Each takes the whole of requestTimeout.
	changeAttempts = 9
)

var backoff = hcloud.ExponentialBackoffWithOpts(hcloud.ExponentialBackoffOpts{
	Base: 250 * time.Millisecond, Multiplier: 2, Cap: 8 * time.Second, Jitter: true,
})

// Retry runs change until it succeeds, fails permanently, or runs out of attempts. A failed attempt may have taken
// effect, so change must read the cloud before it writes.
func (p *Project) Retry(ctx context.Context, change func() error) error {
	worthRetrying := func(err error) bool { return Transient(err) || unreachable(err) }
	return p.explain(p.retry(ctx, changeAttempts, change, worthRetrying))
}

func (p *Project) read(ctx context.Context, try func() error) error {
	timeouts := 0
	return p.explain(p.retry(ctx, readAttempts, try, func(err error) bool {
		if os.IsTimeout(err) || errors.Is(err, context.DeadlineExceeded) {
			timeouts++
			return timeouts < readTimeouts
		}
		return Transient(err)
	}))
}

// retry calls try up to attempts times, with backoff. If the rate limit is used up, it waits for a refill and does not
// count that attempt.
func (p *Project) retry(ctx context.Context, attempts int, try func() error, worthRetrying func(error) bool) error {
	for attempt, deadline := 1, time.Now().Add(maxRateLimitWait); ; {
		err := try()
		if left := p.rateLimit.left(); rateLimited(err) && left.remaining < min(requestsToResume, left.limit-1) {
			if err := p.awaitRequests(ctx, requestsToResume, "the run needs", deadline); err != nil {
				return err
			}
			if time.Now().Before(deadline) {
				continue
			}
		}
		if err == nil || attempt == attempts || !worthRetrying(err) || Sleep(ctx, backoff(attempt-1)) != nil {
			return err
		}
		attempt++
	}
}

// Sleep waits for d, or returns ctx's error as soon as it has one.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Countdown is [Sleep] that shows the reason and the remaining time in Pulumi's display.
func Countdown(ctx context.Context, d time.Duration, reason string) error {
	const betweenReports = 10 * time.Second
	defer ClearStatus(ctx)
	for left := d; left > 0; left -= betweenReports {
		provider.GetLogger(ctx).InfoStatusf("waiting: %s, %s left", reason, left)
		if err := Sleep(ctx, min(left, betweenReports)); err != nil {
			return err
		}
	}
	return nil
}

// ClearStatus takes a finished wait's progress off its resource's row in Pulumi's display.
func ClearStatus(ctx context.Context) { provider.GetLogger(ctx).InfoStatus("") }

// Transient reports whether err is worth retrying: a temporary API error, a failed action or a lost response.
func Transient(err error) bool {
	_, failedAction := errors.AsType[hcloud.ActionError](err)
	_, noAnswer := errors.AsType[*url.Error](err)
	return failedAction || noAnswer && !unreachable(err) ||
		errors.Is(err, ErrNotYet) || errors.Is(err, hcloud.ErrStatusCode) ||
		hcloud.IsError(err, hcloud.ErrorCodeConflict, hcloud.ErrorCodeLocked, hcloud.ErrorCodeRateLimitExceeded,
			hcloud.ErrorCodeServerError, hcloud.ErrorCodeServiceError, hcloud.ErrorCodeBadGateway,
			hcloud.ErrorCodeTimeout, hcloud.ErrorCodeRobotUnavailable, "unavailable")
}

func unreachable(err error) bool {
	request, failed := errors.AsType[*url.Error](err)
	dial, dialled := errors.AsType[*net.OpError](err)
	return failed && (request.Timeout() || dialled && dial.Op == "dial")
}

// HasCode reports whether a request, or the action that it started, failed with code.
func HasCode(err error, code hcloud.ErrorCode) bool {
	action, failedAction := errors.AsType[hcloud.ActionError](err)
	return hcloud.IsError(err, code) || failedAction && action.Code == string(code)
}

// explain rewrites errors about the token, the rate limit and the network so that they give a remedy.
func (p *Project) explain(err error) error {
	request, noAnswer := errors.AsType[*url.Error](err)
	switch {
	case hcloud.IsError(err, hcloud.ErrorCodeUnauthorized):
		return ErrTokenRejected
	case forbidden(err):
		return fmt.Errorf("%w. If the token is for reading only, put one with Read & Write permission in "+
			tokenSources, err)
	case rateLimited(err):
		return errors.New("the Hetzner project has used up its rate limit, which refills by one request a second: " +
			"wait a minute and run again")
	case noAnswer && !errors.Is(err, context.Canceled):
		return fmt.Errorf("cannot reach the Hetzner Cloud API at %s (%w): check the network, "+
			"and the hcloud provider's endpoint, hcloud:endpoint or HCLOUD_ENDPOINT", p.endpoint, request.Err)
	default:
		return err
	}
}

func unlessNotFound(err error) error {
	if hcloud.IsError(err, hcloud.ErrorCodeNotFound) {
		return nil
	}
	return err
}

func forbidden(err error) bool {
	return hcloud.IsError(err, hcloud.ErrorCodeForbidden, "token_readonly")
}
