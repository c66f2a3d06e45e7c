// Package digest sends one message a day about the day before: counts by source,
// money, what needs attention and anything unusual. It is made from facts, with no model.
package digest

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"
	_ "time/tzdata" // small hosts have no zone files

	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const (
	sendTimeout = 30 * time.Second
	// stopGrace lets a message under way finish at a stop, so that it is not sent twice.
	stopGrace = time.Second
	// A digest waits so long for events that are still being read, and then says that it may be incomplete.
	backlogWait = time.Hour
	backlogPoll = 5 * time.Second
)

var retries = worker.Schedule{10 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour}

// Channel is the way out for a digest.
type Channel interface {
	// TakesMessages reports whether a destination exists and can get a digest.
	TakesMessages(ctx context.Context, destinationID string) (bool, error)
	// SendDigest makes one try, and returns the wait that a refusal asked for.
	SendDigest(ctx context.Context, to store.Digest, id string, message chat.Message) (retryAfter time.Duration, err error)
}

// Service writes and sends the digest. It is safe for concurrent use.
type Service struct {
	Store   *store.Store
	Sources *source.Set
	Channel Channel
	// Alerts gives the titles of the open alerts.
	Alerts  func() []string
	Address string // of the pages, for the link
	// Wake makes the job look at once.
	Wake func()

	changed  atomic.Bool // the settings, since the last try
	failures int
	nextTry  time.Duration // monotonic
}

// ZoneOf returns the zone whose days a digest is about.
func ZoneOf(d store.Digest) *time.Location {
	if zone, err := time.LoadLocation(d.Zone); err == nil {
		return zone
	}
	return time.UTC
}

// Turns returns the last time at which a digest was to go out, and the next.
func Turns(d store.Digest, now time.Time) (last, next time.Time) {
	now = now.In(ZoneOf(d))
	on := func(days int) time.Time {
		day := store.DayStart(now, days)
		turn := time.Date(day.Year(), day.Month(), day.Day(), 0, d.Minute, 0, 0, day.Location())
		if turn.Before(day) { // the clocks skipped that time
			return day
		}
		return turn
	}
	if on(0).After(now) {
		return on(-1), on(0)
	}
	return on(0), on(1)
}

// Job sends each day's digest at its time, or as soon after it as it can.
// Of the days that passed while the inbox was down, it sends only the last.
func (s *Service) Job() worker.Job { return worker.Step("digest", worker.Yielding, s.step) }

func (s *Service) step(ctx context.Context) (time.Time, error) {
	if s.changed.Swap(false) {
		s.failures = 0
		s.nextTry = 0
	}
	d, err := s.Store.Digest(ctx)
	if err != nil || !d.On() {
		return time.Time{}, err
	}
	clock := &s.Store.Clock
	last, next := Turns(d, clock.Now())
	day := store.DayStart(last, -1)
	date := day.Format(time.DateOnly)
	setSince := last.Before(d.SetAt) && !store.IsAhead(d.SetAt, s.Store.Clock.Now())
	if setSince || d.SentDay == date {
		if d.Failure != "" {
			err = s.Store.DigestFailed("")
		}
		return next, err
	}
	if wait := s.nextTry - clock.Monotonic(); wait > 0 {
		return clock.Now().Add(wait), nil
	}
	behind, err := s.isBehind(ctx, period{day, store.DayStart(day, 1)})
	if err != nil || behind && clock.Now().Sub(last) < backlogWait {
		return clock.Now().Add(backlogPoll), err
	}

	// The id is the same on every try, so that a mailbox drops a repeat.
	retryAfter, err := s.send(ctx, d, day, "digest_"+date+"_"+d.SetAt.Format("20060102150405.000"))
	switch {
	case err == nil:
		s.failures = 0
		return next, s.Store.DigestSent(date)
	case ctx.Err() != nil:
		return time.Time{}, ctx.Err()
	}
	s.failures++
	if s.failures == 1 {
		slog.Warn("could not send the daily digest; it will be tried again", "error", err)
	}
	wait := max(retries.After(s.failures), retryAfter)
	s.nextTry = clock.Monotonic() + wait
	return clock.Now().Add(wait), s.Store.DigestFailed(err.Error())
}

// Next returns when the next digest goes out.
func Next(d store.Digest, now time.Time) time.Time {
	_, next := Turns(d, now)
	if store.DayStart(next, -1).Format(time.DateOnly) == d.SentDay {
		_, next = Turns(d, next)
	}
	return next
}

func (s *Service) send(
	stop context.Context, d store.Digest, day time.Time, id string,
) (retryAfter time.Duration, err error) {
	message, err := s.Message(stop, day)
	if err != nil {
		return 0, err
	}
	ctx, cancel := worker.WithGrace(stop, stopGrace)
	defer cancel()
	ctx, cancel = context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	return s.Channel.SendDigest(ctx, d, id, message)
}
