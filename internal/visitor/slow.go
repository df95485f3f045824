package visitor

import (
	"net/http"
	"sync"
	"time"
)

// SlowPath is where a [Slow] backend takes its time.
const SlowPath = "/slow"

// Slow returns a backend that answers [SlowPath] after a while, and health checks at once.
func Slow(answerTime time.Duration) http.Handler {
	return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != SlowPath {
			return
		}
		select {
		case <-time.After(answerTime):
		case <-r.Context().Done():
		}
	})
}

// StartOverlapping begins a request at each interval, whether or not the last has ended. Stop waits for all of them.
func StartOverlapping(dial Dialer, url string, interval time.Duration) *Visitor {
	var (
		report  Report
		noting  sync.Mutex
		running sync.WaitGroup
	)
	visit := func() {
		began := time.Now()
		server, err := get(dial, url)
		noting.Lock()
		defer noting.Unlock()
		report.note(began, server, err)
	}
	stopped := make(chan struct{})
	running.Go(func() {
		for ticks := time.Tick(interval); ; {
			running.Go(visit)
			select {
			case <-ticks:
			case <-stopped:
				return
			}
		}
	})
	return &Visitor{stop: sync.OnceValue(func() Report {
		close(stopped)
		running.Wait()
		return report
	})}
}
