package relay

import (
	"context"
	"errors"

	"onceover/hooks/store"
)

// TryAgain passes every set-aside message through intake once more, and returns
// how many were stored and how many stay. A message whose source was deleted
// goes to the source that has its slug now. It needs no broker, and stops with
// an error when ctx ends; what it has done by then stays done.
func (s *Service) TryAgain(ctx context.Context) (stored, kept int, err error) {
	for after := int64(0); ; {
		list, err := s.store.DeadLettersAfter(ctx, after, batchEvents)
		if err != nil || len(list) == 0 {
			return stored, kept, err
		}
		var held batch
		for i := 0; i < len(list) && !held.full(); i++ {
			after = list[i].ID
			if err := s.reread(ctx, list[i], &held); err != nil {
				return stored, kept, err
			}
		}
		if err := s.accept(held.entries); err != nil {
			return stored, kept, err
		}
		list = list[:0]
		for _, e := range held.entries {
			list = append(list, e.DeadLetter)
			if e.Reason == "" {
				stored++
			} else {
				kept++
			}
		}
		if err := s.store.SettleDeadLetters(list); err != nil {
			return stored, kept, err
		}
	}
}

func (s *Service) reread(ctx context.Context, message store.DeadLetter, held *batch) (err error) {
	if message.Message, err = s.store.DeadLetter(ctx, message.ID); errors.Is(err, store.ErrNotFound) {
		return nil // deleted in the meantime
	} else if err != nil {
		return err
	}
	if message.Reason != reasonIncomplete {
		message.Reason = ""
	}
	e := s.entryOf(message)
	if e.arrival != nil && s.sources.ByID(e.arrival.SourceID) == nil {
		if heir := s.sources.BySlug(e.slug); heir != nil {
			e.arrival.SourceID = heir.ID
		}
	}
	held.add(e)
	return nil
}
