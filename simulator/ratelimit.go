package simulator

import (
	"net/http"
	"strconv"
	"time"
)

const defaultRateLimit = 3600

// bucket holds the requests that may still be made. An empty one refills evenly over an hour.
type bucket struct {
	size, level float64
	at          time.Time // When level was true.
	bottomless  bool
}

func newBucket(limit int, now time.Time) bucket {
	size := float64(defaultRateLimit)
	if limit > 0 {
		size = float64(limit)
	}
	return bucket{size: size, level: size, at: now, bottomless: limit < 0}
}

// take spends one request, if one is left.
func (b *bucket) take(now time.Time) bool {
	b.level = min(b.size, b.level+now.Sub(b.at).Hours()*b.size)
	b.at = now
	if b.level < 1 {
		return false
	}
	if !b.bottomless {
		b.level--
	}
	return true
}

func (b *bucket) describe(header http.Header) {
	full := b.at.Add(time.Duration((1 - b.level/b.size) * float64(time.Hour)))
	header.Set("RateLimit-Limit", strconv.Itoa(int(b.size)))
	header.Set("RateLimit-Remaining", strconv.Itoa(int(b.level)))
	header.Set("RateLimit-Reset", strconv.FormatInt(full.Unix(), 10))
}
