package forward

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"

	"onceover/hooks/store"
)

// examined is how many of the events beyond a cursor are looked at one by one. The rest are counted from totals.
const examined = 500

// Waiting words how many events are owed, such as "12" or "up to 496,000".
func (d Destination) Waiting() string {
	if d.UpTo {
		return "up to " + humanize.Comma(d.Pending)
	}
	return humanize.Comma(d.Pending)
}

// unrouted is the log beyond a cursor.
type unrouted struct {
	first  []store.Unrouted
	oldest time.Time // when the first arrived
	rest   int64     // how many follow those
	// bySource has the sources of the rest, each with at least its number of them.
	bySource map[string]int64
}

// addUnrouted adds to each destination's Pending the events that the router or a backfill has yet to reach.
// Its cost does not grow with their number.
func (f *Forwarder) addUnrouted(ctx context.Context, list []Destination) error {
	end, err := f.store.LogEnd(ctx)
	if err != nil {
		return err
	}
	beyond := map[int64]unrouted{} // destinations with the same cursor share one reading
	for i := range list {
		d := &list[i]
		log, read := beyond[d.Routed]
		if !read && d.Routed < end {
			if log, err = f.readUnrouted(ctx, d.Routed, end); err != nil {
				return err
			}
			beyond[d.Routed] = log
		}
		count, exact := f.countTaken(d.Destination, log)
		d.Unrouted = count + d.BackfillsLeft
		d.UpTo = !exact || d.BackfillsLeft > 0 || d.Pending > 0 && d.FirstPending <= d.Ruled
		if d.When != "" && d.Pending > 0 && !d.UpTo {
			if d.UpTo, err = f.store.SeemsUndecided(ctx, d.Outbox); err != nil {
				return err
			}
		}
		d.Pending += d.Unrouted
		if count > 0 && d.OldestPending.IsZero() {
			d.OldestPending = log.oldest
		}
	}
	return nil
}

func (f *Forwarder) readUnrouted(ctx context.Context, cursor, end int64) (log unrouted, err error) {
	log.first, err = f.store.Unrouted(ctx, cursor, end, examined)
	if err != nil || len(log.first) == 0 {
		return log, err
	}
	event, err := f.store.EventAt(ctx, log.first[0].Seq)
	log.oldest = event.CreatedAt
	if err != nil || len(log.first) < examined {
		return log, ignoreNotFound(err)
	}
	last := log.first[examined-1].Seq
	log.rest = end - last // each new event takes the next seq
	log.bySource, err = f.store.EventsAfter(ctx, last)
	return log, err
}

// countTaken returns how many of the events a destination gets, or an upper bound.
func (f *Forwarder) countTaken(d store.Destination, log unrouted) (count int64, exact bool) {
	var fromItsSources int64
	takesAll := len(d.Types) == 0
	for id, events := range log.bySource {
		if d.SourceID == "" || d.SourceID == id {
			fromItsSources += events
		}
		source := f.deps.Source(id)
		takesAll = takesAll && (d.SourceID == id || d.SourceID == "" && source != nil && !source.Open())
	}
	rest := min(log.rest, fromItsSources)
	count = int64(len(takenBy(d, log.first))) + rest
	return count, count == 0 || d.When == "" && (rest == 0 || takesAll)
}
