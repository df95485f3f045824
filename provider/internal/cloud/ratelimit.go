package cloud

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	provider "github.com/pulumi/pulumi-go-provider"
)

const (
	// maxRateLimitWait is the longest that one operation waits for the rate limit to refill.
	maxRateLimitWait = 10 * time.Minute
	// requestsToResume is how many requests must be available again after Hetzner has refused one, so that the next few
	// are not refused too.
	requestsToResume = 10
	// A child resource of the hcloud provider makes about requestsPerChild requests, and fails if the rate limit blocks
	// it for half a minute. So it is held back until requestsToSpare are available.
	requestsPerChild, requestsToSpare = 5, 20
)

// An allowance is the state of a project's rate limit, which Hetzner refills evenly over an hour.
type allowance struct {
	limit, remaining int
	full             time.Time
}

// refill returns how long the rate limit takes to regain the given number of requests.
func (a allowance) refill(requests int) time.Duration {
	wait := time.Hour * time.Duration(requests) / time.Duration(a.limit)
	if untilFull := time.Until(a.full); untilFull > 0 {
		wait = min(wait, untilFull)
	}
	return wait.Truncate(time.Second) + time.Second
}

// A rateLimit is the HTTP transport of a project's client. It records the rate limit headers of the latest response.
type rateLimit struct {
	next http.RoundTripper
	mu   sync.Mutex
	last allowance
	// waiterSlot admits one waiting caller at a time. Otherwise their polling would use up the requests that they wait
	// for.
	waiterSlot chan struct{}
}

func (r *rateLimit) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	header := func(name string) int {
		value, _ := strconv.Atoi(response.Header.Get("RateLimit-" + name))
		return value
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if limit := header("Limit"); limit > 0 {
		r.last = allowance{limit, header("Remaining"), time.Unix(int64(header("Reset")), 0)}
	}
	return response, nil
}

// spend subtracts requests that another client makes, such as the hcloud provider, and returns what is left.
func (r *rateLimit) spend(requests int) allowance {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last.remaining = max(0, r.last.remaining-requests)
	return r.last
}

func (r *rateLimit) left() allowance { return r.spend(0) }

// NearRateLimit reports whether less than a tenth of the rate limit is left.
func (p *Project) NearRateLimit() bool {
	left := p.rateLimit.left()
	return left.remaining < left.limit/10
}

// WaitForRequests waits until the rate limit has room for a step that must not stop halfway.
func (p *Project) WaitForRequests(ctx context.Context, needed int) error {
	// Another client may have used up the rate limit. Assuming so makes awaitRequests read it again.
	p.rateLimit.spend(p.rateLimit.left().limit)
	return p.awaitRequests(ctx, needed, "this change interrupts traffic and needs", time.Now().Add(maxRateLimitWait))
}

// WaitForRateLimit waits until the rate limit has room for one child resource of the hcloud provider. It makes no
// request while plenty is left.
func (p *Project) WaitForRateLimit(ctx context.Context) error {
	defer p.rateLimit.spend(requestsPerChild)
	needed := min(requestsToSpare, p.rateLimit.left().limit/2)
	return p.awaitRequests(ctx, needed, "the next step needs", time.Now().Add(maxRateLimitWait))
}

// awaitRequests waits until the needed number of requests is available, and fails if that would take past the deadline.
// purpose starts the message, as in "the next step needs" 20 requests.
func (p *Project) awaitRequests(ctx context.Context, needed int, purpose string, deadline time.Time) error {
	select {
	case p.rateLimit.waiterSlot <- struct{}{}:
		defer func() { <-p.rateLimit.waiterSlot }()
	case <-ctx.Done():
		return ctx.Err()
	}
	needed = min(needed, p.rateLimit.left().limit-1)
	// Each poll costs a request, and other clients use part of the refill. So each round waits for more extra requests
	// than the last.
	for extra := 1; p.rateLimit.left().remaining < needed; extra *= 2 {
		if err := p.refreshAllowance(ctx); err != nil {
			return err
		}
		left := p.rateLimit.left()
		if left.remaining >= needed {
			break
		}
		shortage := fmt.Sprintf("%s %d requests, and the project's rate limit has %d left",
			purpose, needed, left.remaining)
		if refill := left.refill(needed - left.remaining); time.Until(deadline) < refill {
			return fmt.Errorf("%s: run again in %s, or later if other tools use the project", shortage, refill)
		}
		wait := min(left.refill(needed-left.remaining+extra), time.Until(deadline))
		provider.GetLogger(ctx).Infof("waiting %s: %s", wait.Round(time.Second), shortage)
		if err := Sleep(ctx, wait); err != nil {
			return err
		}
	}
	return nil
}

// refreshAllowance makes a request only to get the rate limit headers. A response that refuses the request for the rate
// limit has them too, so it is no error.
func (p *Project) refreshAllowance(ctx context.Context) error {
	return p.read(ctx, func() error {
		if _, _, err := p.client.Location.GetByID(ctx, 1); !rateLimited(err) {
			return err
		}
		return nil
	})
}

func rateLimited(err error) bool { return hcloud.IsError(err, hcloud.ErrorCodeRateLimitExceeded) }
