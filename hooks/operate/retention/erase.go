package retention

import (
	"cmp"
	"context"
	"time"

	"onceover/hooks/access/audit"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// clearWait is how long an erasure waits for the file to be cleared. A large one is finished in the background.
	clearWait = time.Second
	// scrubPoll is how soon a scrub follows a purge that ended in the background.
	scrubPoll = 2 * time.Second
)

// Erasure is how an erasure went.
type Erasure struct {
	// Cleared is false while the file may still hold traces, which no page or search shows.
	Cleared bool
}

// Erase removes an event's content for good. Its id stays, so a repeat is still a duplicate.
func (s *Service) Erase(ctx context.Context, event store.Event) (Erasure, error) {
	if _, err := s.EraseEach(ctx, []int64{event.Seq}); err != nil {
		return Erasure{}, err
	}
	audit.Record(ctx, s.store, s.store.EventAudit(ctx, event, store.AuditErase, "Erased the event"))
	return s.Clear(ctx), nil
}

// EraseEach erases events, and returns how many it got through. The caller records that, and then calls Clear.
func (s *Service) EraseEach(ctx context.Context, seqs []int64) (erased int64, err error) {
	for _, seq := range seqs {
		var others []int64
		if s.Others != nil {
			if others, err = s.Others(ctx, seq); err != nil {
				return erased, err
			}
		}
		if err := s.store.Erase(seq, redact.WithoutItem); err != nil {
			return erased, err
		}
		erased++
		if err := s.store.NoteBesideErased(others); err != nil {
			return erased, err
		}
	}
	return erased, nil
}

// Clear takes the last traces of what was erased out of the file, unless that takes long.
func (s *Service) Clear(ctx context.Context) Erasure {
	ctx, cancel := context.WithTimeout(ctx, clearWait)
	defer cancel()
	return Erasure{Cleared: s.clearFile(ctx) == nil}
}

// clearFile returns once no trace is left of what was erased before the call.
func (s *Service) clearFile(ctx context.Context) error {
	err := s.store.Purge(ctx)
	for worked := true; worked && err == nil; {
		worked, err = s.store.ScrubStep(ctx)
		err = cmp.Or(err, ctx.Err())
	}
	return err
}

// Scrubber returns the job that clears the file's unused space after events were erased or deleted.
func Scrubber(s *store.Store) worker.Job {
	return worker.Step("scrub", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		worked, err := s.ScrubStep(ctx)
		if worked {
			return s.Clock.Now(), err
		}
		return s.Clock.Now().Add(scrubPoll), err
	})
}
