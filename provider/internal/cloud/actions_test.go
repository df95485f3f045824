package cloud

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestThePollDelayFollowsProgressWithinBounds(t *testing.T) {
	const ms = time.Millisecond
	for name, tc := range map[string]struct {
		elapsed time.Duration
		percent int
		want    time.Duration
	}{
		"even progress":         {250 * ms, 25, 790 * ms},
		"no progress":           {time.Second, 0, 400 * ms},
		"a slow start":          {250 * ms, 1, time.Second},
		"stuck before the end":  {20 * time.Second, 99, 2 * time.Second},
		"about to end":          {250 * ms, 99, 125 * ms},
		"a long way to the end": {time.Minute, 10, 5 * time.Second},
	} {
		assert.Equal(t, tc.want, nextPollDelay(tc.elapsed, tc.percent), name)
	}
}
