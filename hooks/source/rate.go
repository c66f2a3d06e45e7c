package source

import (
	"fmt"
	"math"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"onceover/hooks/event/preset"
)

// limiterOf returns nil for a source with no rate limit. While the limit stays the same it reuses the
// limiter from before a reload, so that saving a source does not reset its count.
func limiterOf(perMinute int, before *Source) *rate.Limiter {
	switch {
	case perMinute == 0:
		return nil
	case before != nil && before.MaxPerMinute == perMinute:
		return before.limiter
	}
	return rate.NewLimiter(rate.Limit(float64(perMinute)/60), perMinute)
}

// Admit counts one request against the source's limit, or refuses it.
func (s *Source) Admit(now time.Time) *preset.Refusal {
	if s.limiter == nil || s.limiter.AllowN(now, 1) {
		return nil
	}
	seconds := max(1, int(math.Ceil((1-s.limiter.TokensAt(now))/float64(s.limiter.Limit()))))
	return &preset.Refusal{Status: http.StatusTooManyRequests, Kind: preset.KindLimit, RetryAfter: seconds,
		Message: fmt.Sprintf("This source takes %d requests a minute. Send it again after the time in Retry-After, or raise the source's limit.", s.MaxPerMinute)}
}
