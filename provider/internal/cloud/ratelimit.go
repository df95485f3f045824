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
	// patience bounds one wait for requests.
	patience = 10 * time.Minute
	// requestsToResume are awaited once Hetzner has refused one, so that the next few are not refused too.
	requestsToResume = 10
	// One of hcloud's resources spends about requestsPerChild, and gives up after half a minute without any.
	requestsPerChild, requestsToSpare = 5, 20
)

// An allowance is a project's rate limit, which Hetzner refills evenly over an hour.
type allowance struct {
	limit, remaining int
	full             time.Time
}

// refill returns how long it takes until there are that many more requests.
func (a allowance) refill(requests int) time.Duration {
	wait := time.Hour * time.Duration(requests) / time.Duration(a.limit)
	if untilFull := time.Until(a.full); untilFull > 0 {
		wait = min(wait, untilFull)
	}
	return wait.Truncate(time.Second) + time.Second
}

// A rateLimit is the transport of a project's client. It keeps the allowance of the last reply.
type rateLimit struct {
	next http.RoundTripper
	mu   sync.Mutex
	last allowance
	// turn lets one caller wait at a time, or their looks would spend what they wait for.
	turn chan struct{}
}

func (b *rateLimit) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	header := func(name string) int {
		value, _ := strconv.Atoi(response.Header.Get("RateLimit-" + name))
		return value
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if limit := header("Limit"); limit > 0 {
		b.last = allowance{limit, header("Remaining"), time.Unix(int64(header("Reset")), 0)}
	}
	return response, nil
}

// spend counts requests that this client does not see, and returns what is left.
func (b *rateLimit) spend(requests int) allowance {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.last.remaining = max(0, b.last.remaining-requests)
	return b.last
}

func (b *rateLimit) left() allowance { return b.spend(0) }

// NearRateLimit reports whether less than a tenth of the rate limit is left.
func (p *Project) NearRateLimit() bool {
	left := p.rateLimit.left()
	return left.remaining < left.limit/10
}

// WaitForRequests waits until the rate limit has room for a step that must not stop halfway.
func (p *Project) WaitForRequests(ctx context.Context, needed int) error {
	p.rateLimit.spend(p.rateLimit.left().limit) // Another client may have, so look again.
	return p.awaitRequests(ctx, needed, "this change interrupts traffic and needs", time.Now().Add(patience))
}

// WaitForRateLimit waits until there are enough for one of hcloud's resources. It makes no request while there are plenty.
func (p *Project) WaitForRateLimit(ctx context.Context) error {
	defer p.rateLimit.spend(requestsPerChild)
	return p.awaitRequests(ctx, min(requestsToSpare, p.rateLimit.left().limit/2), "the next step needs", time.Now().Add(patience))
}

func (p *Project) awaitRequests(ctx context.Context, needed int, purpose string, deadline time.Time) error {
	select {
	case p.rateLimit.turn <- struct{}{}:
		defer func() { <-p.rateLimit.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	needed = min(needed, p.rateLimit.left().limit-1)
	// A look costs a request, and other clients take some of the refill, so each wait allows for more of that.
	for extra := 1; p.rateLimit.left().remaining < needed; extra *= 2 {
		if err := p.lookAtLimit(ctx); err != nil {
			return err
		}
		left := p.rateLimit.left()
		if left.remaining >= needed {
			break
		}
		shortage := fmt.Sprintf("%s %d requests, and the project's rate limit has %d left", purpose, needed, left.remaining)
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

// lookAtLimit makes a request for its reply's headers, which a refusal by the rate limit has too.
func (p *Project) lookAtLimit(ctx context.Context) error {
	return p.read(ctx, func() error {
		if _, _, err := p.client.Location.GetByID(ctx, 1); !rateLimited(err) {
			return err
		}
		return nil
	})
}

func rateLimited(err error) bool { return hcloud.IsError(err, hcloud.ErrorCodeRateLimitExceeded) }
