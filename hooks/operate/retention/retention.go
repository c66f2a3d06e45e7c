// Package retention removes the content of events, when it is old or when someone asks.
package retention

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"onceover/hooks/access/audit"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// A pass follows the last after passGap, or passRatio times as long as its survey took.
	passGap   = 10 * time.Second
	passRatio = 100

	// A gap in up-time of at most longestGap, or a tenth of the period if that is less, is taken for an
	// outage. A longer one may be a wrong clock, and an admin must confirm it.
	longestGap = 24 * time.Hour

	surveyEvents = 2000
	// pruneEvents holds the writer for about 10 ms.
	pruneEvents = 100
)

// Overdue counts the events that are past the limit and still have their bodies.
type Overdue struct {
	// Counted is false until the first survey is through.
	Counted bool
	Pruning int64
	// Waiting has the events that a destination still needs, by its outbox.
	Waiting map[int64]int64
	// Jump is how far the clock has leapt forward without an admin's confirmation.
	// Retention goes by the time less that, so a wrong clock prunes nothing early.
	Jump time.Duration
}

// Service prunes the events that arrived more than so many days ago, and erases those that someone asks it to.
// It is safe for concurrent use.
type Service struct {
	// Unread, if set, reports whether events from before a time have yet to be read for what outlives their bodies.
	Unread func(ctx context.Context, before time.Time) (bool, error)
	// Others, if set, returns the rest of an event's story.
	Others func(ctx context.Context, seq int64) ([]int64, error)

	store  *store.Store
	days   atomic.Int64 // 0 keeps everything
	pruned func()

	// Only the job uses these.
	pass
	passDays int           // the days that the job last saw
	next     time.Duration // when the next pass is due; monotonic

	confirmed atomic.Bool // the next pass is due at once
	mu        sync.Mutex
	overdue   Overdue
}

// pass is one run of pruning. It first surveys what is past the limit, then prunes it.
type pass struct {
	phase    func(context.Context) error // survey or prune; nil between passes
	cutoff   time.Time
	last     int64         // no event past this seq is old enough
	after    int64         // the seq that the phase has reached
	started  time.Duration // monotonic
	gap      time.Duration // the rest that follows it
	found    Overdue
	prunable bool // the survey found something to prune
}

// New returns a service that keeps bodies for so many days. It calls pruned after a pass that removed any.
func New(db *store.Store, days int, pruned func()) *Service {
	s := &Service{store: db, pruned: pruned}
	s.SetDays(days)
	return s
}

// Days returns how long bodies are kept, or 0 for good.
func (s *Service) Days() int { return int(s.days.Load()) }

// SetDays changes that. A pass under way ends after the step that it is in.
func (s *Service) SetDays(days int) {
	if s.days.Swap(int64(days)) != int64(days) {
		s.report(func(o *Overdue) { *o = Overdue{} })
	}
}

// Overdue returns what the latest survey found, less what has been pruned since.
func (s *Service) Overdue() Overdue {
	s.mu.Lock()
	defer s.mu.Unlock()
	overdue := s.overdue
	overdue.Waiting = maps.Clone(overdue.Waiting)
	return overdue
}

// ConfirmClock takes an admin's word that the clock is right, and prunes by it.
func (s *Service) ConfirmClock(ctx context.Context) error {
	if err := s.store.ConfirmClock(); err != nil {
		return err
	}
	s.report(func(o *Overdue) { *o = Overdue{} })
	s.confirmed.Store(true)
	audit.Record(ctx, s.store, store.AuditEntry{Kind: store.AuditChange, Action: "Let retention go by the server’s date"})
	return nil
}

// WouldPrune is the dry run of SetDays. It reports whether the change would at once prune bodies that are now kept.
func (s *Service) WouldPrune(ctx context.Context, days int) (bool, error) {
	if present := s.Days(); days == 0 || present != 0 && days >= present {
		return false, nil
	}
	cutoff := s.store.Clock.Now().AddDate(0, 0, -days)
	oldest, err := s.store.Unpruned(ctx, 0, surveyEvents)
	return slices.ContainsFunc(oldest, func(u store.Unpruned) bool { return u.CreatedAt.Before(cutoff) }), err
}

// Job returns the background work.
func (s *Service) Job() worker.Job { return worker.Step("retention", worker.Yielding, s.step) }

func (s *Service) step(ctx context.Context) (time.Time, error) {
	now := s.store.Clock.Now()
	if days := s.Days(); days != s.passDays {
		s.passDays = days
		s.phase = nil
		s.next = 0
	}
	switch {
	case s.passDays == 0:
		return time.Time{}, nil
	case s.phase != nil:
		return now, s.phase(ctx)
	case s.store.Clock.Monotonic() < s.next && !s.confirmed.Swap(false):
		return now.Add(time.Second), nil
	}
	cutoff, jump, err := cutoffOf(ctx, s.store, s.passDays)
	if err != nil {
		return now, err
	}
	if s.Unread != nil {
		if unread, err := s.Unread(ctx, cutoff); unread || err != nil {
			return now.Add(time.Second), err
		}
	}
	old, err := s.store.RangeOf(ctx, time.Time{}, cutoff)
	if err != nil {
		return now, fmt.Errorf("find events to prune: %w", err)
	}
	s.pass = pass{phase: s.survey, cutoff: cutoff, last: old.Last, started: s.store.Clock.Monotonic(),
		found: Overdue{Counted: true, Jump: jump, Waiting: map[int64]int64{}}}
	return now, nil
}

// cutoffOf returns the time so many days ago. It leaves out the clock's jump, which no admin has confirmed.
func cutoffOf(ctx context.Context, s *store.Store, days int) (cutoff time.Time, jump time.Duration, err error) {
	period := time.Duration(days) * 24 * time.Hour
	recorded, err := s.RecordedTime(ctx, period, min(period/10, longestGap))
	if err != nil {
		return cutoff, 0, fmt.Errorf("read the record of up-time: %w", err)
	}
	// The last heartbeat is the later bound, since a step that it has not seen yet is in no record.
	cutoff = s.Clock.Now().Round(0)
	if !recorded.Latest.IsZero() && recorded.Latest.Before(cutoff) {
		cutoff = recorded.Latest
	}
	return cutoff.Add(-recorded.Unconfirmed).Add(-period), recorded.Unconfirmed, nil
}

// read returns the old events among the next few, and whether it is worth reading on.
// An event that was late from an edge, or dated by a wrong clock, lies among younger or older ones.
func (s *Service) read(ctx context.Context, limit int) (old []store.Unpruned, reached int64, more bool, err error) {
	events, err := s.store.Unpruned(ctx, s.after, limit)
	if err != nil {
		return nil, 0, false, fmt.Errorf("find events to prune: %w", err)
	}
	for _, event := range events {
		reached = event.Seq
		if event.CreatedAt.Before(s.cutoff) {
			old = append(old, event)
			s.last = max(s.last, event.Seq)
		}
	}
	return old, reached, len(events) == limit && reached <= s.last, nil
}

func (s *Service) survey(ctx context.Context) error {
	old, reached, more, err := s.read(ctx, surveyEvents)
	if err != nil {
		return err
	}
	for _, event := range old {
		s.prunable = s.prunable || event.WaitsFor == 0
		switch {
		case !event.HasBody:
		case event.WaitsFor != 0:
			s.found.Waiting[event.WaitsFor]++
		default:
			s.found.Pruning++
		}
	}
	s.after = reached
	if more {
		return nil
	}
	s.gap = max(passGap, passRatio*(s.store.Clock.Monotonic()-s.started))
	s.report(func(o *Overdue) { *o = s.found })
	s.after = 0
	s.phase = s.prune
	if !s.prunable {
		s.rest()
	}
	return nil
}

func (s *Service) prune(ctx context.Context) error {
	old, reached, more, err := s.read(ctx, pruneEvents)
	if err != nil {
		return err
	}
	var seqs []int64
	var bodies int64
	for _, event := range old {
		if event.WaitsFor == 0 {
			seqs = append(seqs, event.Seq)
			if event.HasBody {
				bodies++
			}
		}
	}
	if len(seqs) > 0 {
		if err := s.store.Prune(seqs); err != nil {
			return fmt.Errorf("prune events: %w", err)
		}
	}
	s.report(func(o *Overdue) { o.Pruning = max(0, o.Pruning-bodies) })
	s.after = reached
	if !more {
		s.report(func(o *Overdue) { o.Pruning = 0 })
		s.rest()
		s.pruned()
	}
	return nil
}

func (s *Service) rest() {
	s.phase = nil
	s.next = s.store.Clock.Monotonic() + min(s.gap, time.Hour)
}

func (s *Service) report(change func(*Overdue)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.overdue)
}
