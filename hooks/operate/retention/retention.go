// Package retention removes the content of events, when it is old or when someone asks.
package retention

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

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

// Service prunes the events that arrived more than so many days ago. Each pass
// first surveys what is past the limit, then prunes it.
type Service struct {
	store  *store.Store
	days   atomic.Int64 // 0 keeps everything
	pruned func()

	phase    func(context.Context) error // nil between passes
	next     time.Duration               // monotonic
	passDays int                         // what the pass goes by
	cutoff   time.Time
	last     int64 // no event past this seq is old enough
	after    int64 // the seq that the phase has reached
	started  time.Duration
	gap      time.Duration
	found    Overdue
	due      bool // the survey found something to prune

	confirmed atomic.Bool // the next pass is due at once
	mu        sync.Mutex
	overdue   Overdue
}

// New returns the pruner of events older than so many days. It calls pruned after a pass that removed any.
func New(s *store.Store, days int, pruned func()) *Service {
	r := &Service{store: s, pruned: pruned}
	r.SetDays(days)
	return r
}

// Days returns how long bodies are kept, or 0 for good.
func (r *Service) Days() int { return int(r.days.Load()) }

// SetDays changes that. A pass under way ends after the step that it is in.
func (r *Service) SetDays(days int) {
	if r.days.Swap(int64(days)) != int64(days) {
		r.report(func(o *Overdue) { *o = Overdue{} })
	}
}

// Overdue returns what the latest survey found, less what has been pruned since.
func (r *Service) Overdue() Overdue {
	r.mu.Lock()
	defer r.mu.Unlock()
	overdue := r.overdue
	overdue.Waiting = maps.Clone(overdue.Waiting)
	return overdue
}

// ConfirmClock takes an admin's word that the clock is right, and prunes by it.
func (r *Service) ConfirmClock() error {
	if err := r.store.ConfirmClock(); err != nil {
		return err
	}
	r.report(func(o *Overdue) { *o = Overdue{} })
	r.confirmed.Store(true)
	return nil
}

// Job returns the background work.
func (r *Service) Job() worker.Job { return worker.Step("retention", worker.Yielding, r.step) }

func (r *Service) step(ctx context.Context) (time.Time, error) {
	now := r.store.Clock.Now()
	if days := r.Days(); days != r.passDays {
		r.passDays, r.phase, r.next = days, nil, 0
	}
	switch {
	case r.passDays == 0:
		return time.Time{}, nil
	case r.phase != nil:
		return now, r.phase(ctx)
	case r.store.Clock.Monotonic() < r.next && !r.confirmed.Swap(false):
		return now.Add(time.Second), nil
	}
	cutoff, jump, err := cutoffOf(ctx, r.store, r.passDays)
	if err != nil {
		return now, err
	}
	r.cutoff = cutoff
	old, err := r.store.RangeOf(ctx, time.Time{}, r.cutoff)
	if err != nil {
		return now, fmt.Errorf("find events to prune: %w", err)
	}
	r.last, r.after, r.due, r.started = old.Last, 0, false, r.store.Clock.Monotonic()
	r.found, r.phase = Overdue{Counted: true, Jump: jump, Waiting: map[int64]int64{}}, r.survey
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
func (r *Service) read(ctx context.Context, limit int) (old []store.Unpruned, reached int64, more bool, err error) {
	events, err := r.store.Unpruned(ctx, r.after, limit)
	if err != nil {
		return nil, 0, false, fmt.Errorf("find events to prune: %w", err)
	}
	for _, event := range events {
		reached = event.Seq
		if event.CreatedAt.Before(r.cutoff) {
			old, r.last = append(old, event), max(r.last, event.Seq)
		}
	}
	return old, reached, len(events) == limit && reached <= r.last, nil
}

func (r *Service) survey(ctx context.Context) error {
	old, reached, more, err := r.read(ctx, surveyEvents)
	if err != nil {
		return err
	}
	for _, event := range old {
		r.due = r.due || event.WaitsFor == 0
		switch {
		case !event.HasBody:
		case event.WaitsFor != 0:
			r.found.Waiting[event.WaitsFor]++
		default:
			r.found.Pruning++
		}
	}
	r.after = reached
	if more {
		return nil
	}
	r.gap = max(passGap, passRatio*(r.store.Clock.Monotonic()-r.started))
	r.report(func(o *Overdue) { *o = r.found })
	r.after, r.phase = 0, r.prune
	if !r.due {
		r.rest()
	}
	return nil
}

func (r *Service) prune(ctx context.Context) error {
	old, reached, more, err := r.read(ctx, pruneEvents)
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
		if err := r.store.Prune(seqs); err != nil {
			return fmt.Errorf("prune events: %w", err)
		}
	}
	r.report(func(o *Overdue) { o.Pruning = max(0, o.Pruning-bodies) })
	r.after = reached
	if !more {
		r.report(func(o *Overdue) { o.Pruning = 0 })
		r.rest()
		r.pruned()
	}
	return nil
}

func (r *Service) rest() { r.phase, r.next = nil, r.store.Clock.Monotonic()+min(r.gap, time.Hour) }

func (r *Service) report(change func(*Overdue)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.overdue)
}
