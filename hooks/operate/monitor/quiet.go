package monitor

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"onceover/hooks/store"
)

// quietCheck measures each source's silence in time during which it could have
// been heard. Neither our own outage nor a step of the clock is a sender's fault.
type quietCheck struct {
	round     time.Duration // the last one's monotonic time
	listening time.Duration // how long events could be stored, in all
	heard     map[string]heard
}

type heard struct {
	at         time.Duration // in listening time
	deliveries int64
	last       time.Time
}

// pass counts the time since the last round, unless the process was paused in it.
func (q *quietCheck) pass(now time.Duration, storing bool) {
	if passed := now - q.round; storing && passed <= time.Minute {
		q.listening += passed
	}
	q.round = now
}

// silence is how long a source with a limit has sent nothing.
func (q *quietCheck) silence(
	ctx context.Context, s *store.Store, source store.Source, totals store.Totals,
) (time.Duration, error) {
	if source.QuietMinutes == 0 {
		delete(q.heard, source.ID)
		return 0, nil
	}
	before, known := q.heard[source.ID]
	now := heard{at: before.at, deliveries: totals.Events + totals.Duplicates - totals.Replays, last: totals.LastDelivery}
	if !known {
		silence, err := listenedSince(ctx, s, cmp.Or(totals.LastDelivery, source.CreatedAt))
		if err != nil {
			return 0, err
		}
		now.at = q.listening - silence
	} else if !now.last.Equal(before.last) || (now.deliveries > before.deliveries && now.last.After(s.Clock.Now())) {
		// After the clock is set back, the latest time can stand still while deliveries arrive.
		now.at = q.listening
	}
	if q.heard == nil {
		q.heard = map[string]heard{}
	}
	q.heard[source.ID] = now
	return q.listening - now.at, nil
}

// listenedSince is the up-time from a moment until now.
func listenedSince(ctx context.Context, s *store.Store, since time.Time) (time.Duration, error) {
	now := s.Clock.Now()
	outages, err := s.Outages(ctx, since, now, manyOutages)
	listened := now.Sub(since)
	for _, outage := range outages {
		listened -= min(outage.To.Sub(outage.From), outage.To.Sub(since))
	}
	return max(listened, 0), err
}

func checkQuiet(source store.Source, totals store.Totals, silence time.Duration) finding {
	limit := time.Duration(source.QuietMinutes) * time.Minute
	quiet := limit > 0 && silence > limit
	f := finding{key: "quiet:" + source.ID, bad: quiet, good: !quiet,
		title: fmt.Sprintf("The source %s has gone quiet.", source.Title()), cause: "silent",
		detail: fmt.Sprintf("Nothing has arrived for %s of up-time, and its limit is %d min. Check the webhook in the sender's settings.",
			span(silence), source.QuietMinutes)}
	if totals.LastRefusal.After(totals.LastDelivery) {
		f.cause = "refused"
		f.detail = fmt.Sprintf("Nothing has been accepted for %s of up-time, and its limit is %d min. Its last request was refused: the Sources page says why.",
			span(silence), source.QuietMinutes)
	}
	// A delivery is seen within a round, so a longer silence was not ended by one.
	if limit == 0 || (silence >= time.Minute && source.UpdatedAt.After(totals.LastDelivery)) {
		f.moot = "its limit was changed"
	}
	return f
}
