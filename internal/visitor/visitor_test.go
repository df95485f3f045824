package visitor_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
)

const url = "https://web.invalid/"

// scripted answers its connections in turn: "refuse", "503" or a server's name. The last answer repeats.
func scripted(t *testing.T, answers ...string) (visitor.Dialer, *atomic.Int32) {
	var dials atomic.Int32
	current := func() string { return answers[min(int(dials.Load()), len(answers))-1] }
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if current() == "503" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = fmt.Fprintln(w, current())
	}))
	t.Cleanup(server.Close)
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		assert.Equal(t, "web.invalid:443", address)
		if dials.Add(1); current() == "refuse" {
			return nil, syscall.ECONNREFUSED
		}
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}, &dials
}

func TestEveryRequestHasItsOwnConnectionAndIsReported(t *testing.T) {
	dial, dials := scripted(t, "a", "refuse", "503", "b")
	v := visitor.Start(dial, url)
	for dials.Load() < 4 {
		time.Sleep(visitor.Interval)
	}

	report := v.Stop()

	assert.EqualValues(t, dials.Load(), report.Sent)
	assert.Equal(t, map[string]int{"a": 1, "b": report.Sent - 3}, report.Answers)
	require.Len(t, report.Failures, 2)
	assert.ErrorIs(t, report.Failures[0].Err, syscall.ECONNREFUSED)
	assert.ErrorContains(t, report.Failures[1].Err, "503 Service Unavailable")
	assert.Positive(t, report.Lost)
	assert.False(t, report.Down)
	assert.Equal(t, report, v.Stop())
}

func TestTheShortestVisitSeesBothEnds(t *testing.T) {
	dial, _ := scripted(t, "a", "refuse")

	report := visitor.Start(dial, url).Stop()

	assert.Equal(t, []string{"a"}, report.Servers())
	assert.True(t, report.Down)
}

func TestAwaitEndsWhenEveryNamedServerHasAnswered(t *testing.T) {
	dial, dials := scripted(t, "refuse", "a", "c", "b")

	require.NoError(t, visitor.Await(t.Context(), dial, url, "a", "b"))
	assert.EqualValues(t, 4, dials.Load())

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorContains(t, visitor.Await(ended, dial, url, "a", "b"), "no answer from a")
}
