package worker

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Schedule lists the waits after the first, second, … failure. The last repeats.
type Schedule []time.Duration

// After returns the wait after so many failures, shortened by up to a fifth so
// that work which failed together does not come back together.
func (s Schedule) After(failures int) time.Duration {
	wait := s[min(max(failures, 1), len(s))-1]
	return wait - rand.N(wait/5+1)
}

// RetryAfter reads a Retry-After header: seconds, maybe fractional, or a date.
// The caller bounds the wait, since the peer may name any time.
func RetryAfter(header string, now time.Time) (time.Duration, bool) {
	header = strings.TrimSpace(header)
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds >= 0 {
		const year = 365 * 24 * 3600 // keeps the product inside a Duration
		return time.Duration(min(seconds, year) * float64(time.Second)), true
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(at.Sub(now), 0), true
	}
	return 0, false
}
