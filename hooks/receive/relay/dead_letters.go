package relay

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"onceover/hooks/access/audit"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

// Retried is what came of retrying the dead letters.
type Retried struct{ Stored, Kept int64 }

// RetryDeadLetters passes every dead letter through intake once more. One whose source was deleted goes to
// the source that has its slug now. It needs no broker, and stops with an error when ctx ends; what it has
// done by then stays done.
func (s *Storer) RetryDeadLetters(ctx context.Context) (retried Retried, err error) {
	for after := int64(0); err == nil; {
		var list []store.RelayDeadLetter
		list, err = s.store.RelayDeadLettersAfter(ctx, after, batchEvents)
		if len(list) == 0 || err != nil {
			break
		}
		after, err = s.retrySome(ctx, list, &retried)
	}
	if retried != (Retried{}) {
		audit.Record(ctx, s.store, store.AuditEntry{Kind: store.AuditChange,
			Action: "Retried the messages that were set aside", Detail: fmt.Sprintf("%d stored", retried.Stored)})
	}
	return retried, err
}

// retrySome retries as many dead letters as fit one batch, and returns the id of the last.
func (s *Storer) retrySome(
	ctx context.Context, list []store.RelayDeadLetter, retried *Retried,
) (last int64, err error) {
	ctx, release := memory.Scope(ctx)
	defer release()
	var pending batch
	for i := 0; i < len(list) && !pending.full(); i++ {
		last = list[i].ID
		if err := s.reread(ctx, list[i], &pending); err != nil {
			return last, err
		}
	}
	if err := s.accept(pending.entries); err != nil {
		return last, err
	}
	var settled []store.RelayDeadLetter
	for _, e := range pending.entries {
		settled = append(settled, e.RelayDeadLetter)
		if e.Reason == "" {
			retried.Stored++
		} else {
			retried.Kept++
		}
	}
	return last, s.store.SettleRelayDeadLetters(settled)
}

func (s *Storer) reread(ctx context.Context, letter store.RelayDeadLetter, pending *batch) (err error) {
	letter.Message, err = s.store.RelayDeadLetter(ctx, letter.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil // deleted in the meantime
	}
	if err != nil {
		return err
	}
	if letter.Reason != reasonIncomplete {
		letter.Reason = ""
	}
	e := s.entryOf(letter)
	if e.arrival != nil && s.sources.ByID(e.arrival.SourceID) == nil {
		if successor := s.sources.BySlug(e.slug); successor != nil {
			e.arrival.SourceID = successor.ID
		}
	}
	pending.add(e)
	return nil
}

// DeleteDeadLetter removes a dead letter for good, or returns store.ErrNotFound. It works while the relay is off.
func DeleteDeadLetter(ctx context.Context, s *store.Store, id int64) error {
	if err := s.DeleteRelayDeadLetter(id); err != nil {
		return err
	}
	audit.Record(ctx, s, store.AuditEntry{Kind: store.AuditErase,
		Action: "Deleted a message that was set aside", Subject: strconv.FormatInt(id, 10)})
	return nil
}
