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
		Kind: store.AuditForward, Action: action, Subject: d.auditName(), Link: "/destinations/" + d.ID, Detail: detail,
	})
}

// auditName holds nothing of the URL.
func (d Destination) auditName() string { return cmp.Or(d.Name, d.Slug) }

// Retry gives a destination's failed forwards a fresh schedule, under the ids they had. Those that wait for a retry
// or behind the circuit breaker go now too. It returns how many they are together. A long list is worked through in
// the background, across restarts.
func (f *Forwarder) Retry(ctx context.Context, d Destination) (count int64, err error) {
	count = d.Failed + d.Pending - d.Unrouted
	if count == 0 {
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

// Skip gives up a forward that is waiting or has failed, so that those behind it go. For any other it returns
// ErrNotWaiting.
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

// Resend forwards an event to any destination under a new id, so that the receiver acts on it once more.
// It returns ErrNoBody or ErrOtherSender when it cannot.
func (f *Forwarder) Resend(ctx context.Context, d Destination, event store.Event) error {
	if d.Kind().AsSender && d.SourceID != event.SourceID {
		return ErrOtherSender
	}
	err := f.store.ResendEvent(event.Seq, d.Outbox, f.now())
	if errors.Is(err, store.ErrNotFound) {
		return ErrNoBody
	}
	if err != nil {
		return err
	}
	f.queue.Wake()

	from := event.SourceID
	if source := f.deps.Source(event.SourceID); source != nil {
		from = cmp.Or(source.Name, source.Slug)
	}
	audit.Record(ctx, f.store, store.AuditEntry{
		Kind: store.AuditForward, Action: "Forwarded the event",
		Subject: event.ID + " from " + from, Link: "/events/" + event.ID, Detail: "to " + d.auditName(),
	})
	return nil
}

// Selection is the stored events that a backfill resends.
type Selection struct {
	Filter store.Filter
	// KeepIDs gives the receiver the ids that it may have seen before.
	KeepIDs bool
	// Description is for the audit trail, and so holds no text of a search.
	Description string
}

// Backfill resends the selected events that pass the destination's own rules, in the background.
// [Forwarder.Count] is its dry run.
func (f *Forwarder) Backfill(ctx context.Context, d Destination, events Selection) (store.Resend, error) {
	resend, err := f.store.StartBackfill(d.Outbox, events.Filter, events.KeepIDs)
	if err != nil {
		return resend, err
	}
	f.bulk.Wake()
	audit.Record(ctx, f.store, store.AuditEntry{
		Kind: store.AuditForward, Action: "Began a backfill to", Subject: d.auditName(), Detail: events.Description,
	})
	return resend, nil
}

// CancelBackfill stops one, unless it has ended. A request that is under way still arrives.
func (f *Forwarder) CancelBackfill(ctx context.Context, d Destination, backfill store.Resend) error {
	err := f.withdraw(d.Outbox, func() error { return f.store.CancelBackfill(d.Outbox, backfill) })
	if err == nil {
		f.audit(ctx, "Cancelled a backfill to", d, "")
	}
	return ignoreNotFound(err)
}
