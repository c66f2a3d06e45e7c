package forward

import (
	"log/slog"
	"time"

	"onceover/hooks/deliver/kind"
)

// DelayBounds are the seconds by which [TryCounts] sorts deliveries.
var DelayBounds = [...]float64{.01, .05, .25, 1, 5, 30, 120, 600, 3600, 6 * 3600, 24 * 3600}

// TryCounts is what came of a destination's requests since the start.
type TryCounts struct {
	Failed int64
	// The rest is about the time from an event's arrival to its delivery. A resend is not in it.
	Delivered uint64
	Seconds   float64
	Within    [len(DelayBounds)]uint64
}

// note counts a request that was made, and logs a forward's first failure.
func (c *TryCounts) note(t *try, now time.Time) {
	switch {
	case t.got.Outcome != kind.Delivered:
		c.Failed++
		if t.due.Failures == 0 {
			slog.Warn("a forward failed", "destination", t.to.Slug, "event", t.first.ID,
				"status", t.got.Status, "answer", t.got.Text)
		}
	case t.due.Resend.IsZero():
		delay := max(0, now.Sub(t.first.CreatedAt).Seconds())
		c.Delivered++
		c.Seconds += delay
		for i, bound := range DelayBounds {
			if delay <= bound {
				c.Within[i]++
			}
		}
	}
}
