package forward

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"onceover/hooks/access/audit"
	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// What an admin can do to forwards. Each action records its own entry in the audit trail, unless nothing happened.
// Test is in test_event.go.

// The reasons why an action is refused.
var (
	ErrNoBody      = errors.New("this event's body has been removed, so there is nothing to forward")
	ErrOtherSender = errors.New("that destination gets the original requests of another source, so this event cannot go there")
	ErrNotWaiting  = errors.New("that forward is no longer waiting")
)

func (f *Forwarder) audit(ctx context.Context, action string, d Destination, detail string) {
	audit.Record(ctx, f.store, store.AuditEntry{
		Kind: store.AuditForward, Action: action, Subject: d.Title(), Link: "/destinations/" + d.ID, Detail: detail,
	})
}

// Retry gives a destination's failed forwards a fresh schedule, under the ids they had. Those that wait for a retry
// or behind the circuit breaker go now too. [Destination.Retriable] is its dry run. A long list is worked through in
// the background, across restarts.
func (f *Forwarder) Retry(ctx context.Context, d Destination) (count int64, err error) {
	if count = d.Retriable(); count == 0 {
		return 0, nil
	}
	if err := f.store.RetryForwards(d.Outbox, f.now()); err != nil {
		return 0, fmt.Errorf("retry forwards: %w", err)
	}
	f.bulk.Wake()
	f.change(d.Outbox, func(l *lane) { l.reset(f.now()) })
	f.audit(ctx, "Retried the forwards to", d, wording.Count(count, "forward"))
	return count, nil
}

// Retriable counts the forwards that are waiting or were given up.
func (d Destination) Retriable() int64 { return d.Failed + d.Pending - d.Unrouted }

// SkipAll gives up the selected events' forwards that are waiting or have failed, and returns the number of those
// events. A dry run only counts.
func (f *Forwarder) SkipAll(
	ctx context.Context, d Destination, events Selection, dryRun bool,
) (count int64, err error) {
	err = f.eachCandidate(ctx, events.Filter, func(some []store.Unrouted) error {
		owed, err := f.store.Owed(ctx, d.Outbox, seqsOf(some))
		if err == nil && !dryRun && len(owed) > 0 {
			err = f.withdraw(d.Outbox, func() error { return f.store.SkipOwed(d.Outbox, owed) })
		}
		if err == nil {
			count += int64(len(owed))
		}
		return err
	})
	if count > 0 && !dryRun {
		f.bulk.Wake()
		f.audit(ctx, "Skipped forwards to", d, wording.Count(count, "event"))
	}
	return count, err
}

// Skip gives up a forward that is waiting or has failed, so that those behind it go. For any other it returns
// ErrNotWaiting. A request that has left is not called back, and its result is kept.
func (f *Forwarder) Skip(ctx context.Context, d Destination, forward Forward) error {
	defer f.bulk.Wake()
	err := f.withdraw(d.Outbox, func() error { return f.store.SkipForward(forward.Forward) })
	if errors.Is(err, store.ErrNotFound) {
		return ErrNotWaiting
	}
	if err == nil {
		f.audit(ctx, "Skipped a forward to", d, "")
	}
	return err
}

// AcceptRedirect is an admin's word that the destination does its work before the redirect that it last answered
// with. The forwards that got that answer count as delivered, so that the work is not done again, and it returns
// their number. save must add the status to the destination's own.
func (f *Forwarder) AcceptRedirect(ctx context.Context, d Destination, save func() error) (accepted int, err error) {
	if err := f.save(); err != nil {
		return 0, err
	}
	// This comes first, since saving has every failing forward tried at once.
	err = f.withdraw(d.Outbox, func() (err error) {
		accepted, err = f.store.AcceptForwards(d.Outbox, d.LastAnswer)
		return err
	})
	if err != nil {
		return 0, err
	}
	if accepted > 0 {
		f.audit(ctx, "Counted redirected forwards as delivered to", d, wording.Count(int64(accepted), "forward"))
	}
	if err := save(); err != nil {
		return accepted, err
	}
	f.change(d.Outbox, func(l *lane) {
		l.noteTest(kind.Result{Outcome: kind.Delivered, Text: fmt.Sprintf("Answered %d.", d.Redirect)}, f.now())
	})
	f.bulk.Wake()
	return accepted, nil
}

// ResendOne is [Forwarder.Resend] for one event, whatever the destination's rules. It reports whether the event still
// had a forward to be sent, and returns ErrNoBody or ErrOtherSender when it cannot go.
func (f *Forwarder) ResendOne(ctx context.Context, d Destination, event store.Event) (wasOwed bool, err error) {
	if d.Kind().AsSender && d.SourceID != event.SourceID {
		return false, ErrOtherSender
	}
	wasOwed, err = f.store.ResendEvent(event.Seq, d.Outbox, f.now())
	if errors.Is(err, store.ErrNotFound) {
		return false, ErrNoBody
	}
	if err != nil {
		return false, err
	}
	f.queue.Wake()

	from := event.SourceID
	if source := f.deps.Source(event.SourceID); source != nil {
		from = cmp.Or(source.Name, source.Slug)
	}
	audit.Record(ctx, f.store, store.AuditEntry{
		Kind: store.AuditForward, Action: "Resent the event",
		Subject: event.ID + " from " + from, Link: "/events/" + event.ID, Detail: "to " + d.Title(),
	})
	return wasOwed, nil
}

// Selection is the stored events that an action is for.
type Selection struct {
	Filter store.Filter
	// KeepIDs gives the receiver the ids that it may have seen before.
	KeepIDs bool
	// Description is for the audit trail, and so holds no text of a search.
	Description string
}

// Resend sends the selected events that pass the destination's own rules, by a backfill. Each goes under the id that
// makes a receiver act once: a new one or, if its forward is still waiting or has failed, as that forward.
// [Forwarder.Count] is its dry run.
func (f *Forwarder) Resend(ctx context.Context, d Destination, events Selection) (store.Resend, error) {
	resend, err := f.store.StartBackfill(d.Outbox, events.Filter, events.KeepIDs)
	if err != nil {
		return resend, err
	}
	f.bulk.Wake()
	audit.Record(ctx, f.store, store.AuditEntry{
		Kind: store.AuditForward, Action: "Began a resend to", Subject: d.Title(), Detail: events.Description,
	})
	return resend, nil
}

// CancelResend stops one, unless it has ended. A request that has left is not called back, and its result is kept.
func (f *Forwarder) CancelResend(ctx context.Context, d Destination, backfill store.Resend) error {
	err := f.withdraw(d.Outbox, func() error { return f.store.CancelBackfill(d.Outbox, backfill) })
	if err == nil {
		f.audit(ctx, "Cancelled a resend to", d, "")
	}
	return ignoreNotFound(err)
}
