package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"onceover/hooks/access/audit"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// deadLetters is the stored list with a copy in memory, since jobs ask it about every event.
type deadLetters struct {
	store *store.Store

	changing sync.Mutex // orders the writes, so that an older list never replaces a newer one
	mu       sync.RWMutex
	states   map[store.DeadLetterKey]store.DeadLetterState
	retrying []store.DeadLetterKey
}

// loadDeadLetters starts with none if they cannot be read, so that a damaged database can still say so.
func loadDeadLetters(s *store.Store) *deadLetters {
	d := &deadLetters{store: s}
	if err := d.change(func() error { return nil }); err != nil {
		slog.Error("could not read the dead letters", "error", err)
	}
	return d
}

func (d *deadLetters) change(write func() error) error {
	d.changing.Lock()
	defer d.changing.Unlock()
	if err := write(); err != nil {
		return err
	}
	list, err := d.store.DeadLetters(context.Background())
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.states, d.retrying = map[store.DeadLetterKey]store.DeadLetterState{}, nil
	for _, letter := range slices.Backward(list) {
		d.states[letter.DeadLetterKey] = letter.State
		if letter.State == store.DeadLetterRetrying {
			d.retrying = append(d.retrying, letter.DeadLetterKey)
		}
	}
	return nil
}

func (d *deadLetters) Has(job string, seq int64) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	state, listed := d.states[store.DeadLetterKey{Job: job, Seq: seq}]
	return listed && state != store.DeadLetterRetrying
}

func (d *deadLetters) Retrying(job string) (int64, bool) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	for _, key := range d.retrying {
		if key.Job == job {
			return key.Seq, true
		}
	}
	return 0, false
}

func (d *deadLetters) Add(job string, seq int64, cause worker.Cause) error {
	return d.change(func() error { return d.store.AddDeadLetter(store.DeadLetterKey{Job: job, Seq: seq}, cause) })
}

func (d *deadLetters) Remove(job string, seq int64) error {
	return d.change(func() error { return d.store.RemoveDeadLetter(store.DeadLetterKey{Job: job, Seq: seq}) })
}

// DeadLetters returns those that someone should look at, newest event first.
func (s *Service) DeadLetters(ctx context.Context) ([]store.DeadLetter, error) {
	list, err := s.store.DeadLetters(ctx)
	return slices.DeleteFunc(list, func(d store.DeadLetter) bool {
		return d.Removed || d.State == store.DeadLetterDismissed
	}), err
}

// Retry has the jobs try one event again or, with 0, every event that they have passed over. It returns how many
// dead letters that is. One on which its job again fails twice is back on the list.
func (s *Service) Retry(ctx context.Context, seq int64) (int64, error) {
	return s.close(ctx, seq, store.DeadLetterRetrying, "Retried dead letters")
}

// Dismiss is [Service.Retry]'s opposite: the jobs go on passing over the event, and nobody is told any more.
func (s *Service) Dismiss(ctx context.Context, seq int64) (int64, error) {
	return s.close(ctx, seq, store.DeadLetterDismissed, "Dismissed dead letters")
}

func (s *Service) close(ctx context.Context, seq int64, as store.DeadLetterState, action string) (n int64, err error) {
	err = s.dead.change(func() (err error) {
		n, err = s.store.CloseDeadLetters(seq, as)
		return err
	})
	if n == 0 {
		return 0, err
	}
	audit.Record(ctx, s.store, store.AuditEntry{Kind: store.AuditChange, Action: action, Detail: fmt.Sprint(n, " in all")})
	for _, loop := range s.loops {
		loop.Wake()
	}
	return n, err
}
