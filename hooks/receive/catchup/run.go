package catchup

import (
	"cmp"
	"context"
	"errors"
	"time"

	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const (
	// turnTime is how long one source works before the others have their turn.
	turnTime = 2 * time.Second
	// A run of refusals has ended when a request is accepted, or after this long without one.
	refusalsEnd = 30 * time.Second
	// flaky is how many tries in a row may get no answer before the API counts as down.
	flaky = 3
)

// backoff is the rest after each failure of an API that does not answer.
var backoff = worker.Schedule{time.Second, 5 * time.Second, 30 * time.Second, 2 * time.Minute, 10 * time.Minute}

// memo is what a source's turns remember. Losing it only brings the next check forward. Its durations are monotonic.
type memo struct {
	// What the last check has seen. A change in any of them calls for another.
	period, request    int64
	updatedAt, refusal time.Time

	nextCheck time.Duration
	// Requests can bring a check forward, but not before nextExtra. So strangers can at most double the checks.
	nextExtra time.Duration
	// followUp has the next check come soon, for the events of an outage's end that were not listed yet.
	followUp bool
	// No call is made before rest.
	rest     time.Duration
	failures int
	// mayOnlyRead is set once the key was not allowed to ask for a redelivery, until the next check.
	mayOnlyRead bool
	rows        rows
}

// run is one turn of one source.
type run struct {
	*Service
	*memo
	source *source.Source
	client *client
}

// work does what is due, and reports whether more is.
func (r *run) work(ctx context.Context) (more bool, err error) {
	known, err := r.Store.CatchUp(ctx, r.source.ID)
	if err != nil {
		return false, err
	}
	if err := r.notice(ctx, &known); err != nil {
		return false, err
	}
	if r.Store.Clock.Monotonic() >= r.rest {
		more, err = r.advance(ctx, &known)
	}
	if t, theirs := errors.AsType[*trouble](err); theirs {
		more, err = false, r.stumble(known.Progress, t)
	}
	return more && err == nil, cmp.Or(err, r.Store.SettleMissing(ctx, r.source.ID))
}

// notice brings the next check forward if something has happened that may have cost events.
func (r *run) notice(ctx context.Context, known *store.CatchUp) error {
	period, periodErr := r.Store.UptimePeriod(ctx)
	all, totalsErr := r.Store.Totals(ctx)
	if err := errors.Join(periodErr, totalsErr); err != nil {
		return err
	}
	totals, now := all.Of(r.source.ID), r.Store.Clock.Monotonic()
	changed := !r.source.UpdatedAt.Equal(r.updatedAt)
	if changed && !r.updatedAt.IsZero() {
		abandonListing(&known.Progress) // its cursor may be another API's
	}
	if changed || period != r.period || known.Request != r.request {
		r.followUp = r.followUp || period != r.period
		r.nextCheck, r.rest, r.failures = 0, 0, 0
	}
	ended := totals.LastDelivery.After(totals.LastRefusal) || r.Store.Clock.Now().Sub(totals.LastRefusal) > refusalsEnd
	refused := !totals.LastRefusal.Equal(r.refusal) && ended && r.nextCheck > now
	// A delivery may prove that an unfamiliar URL leads here.
	t := known.Progress.Trouble
	reached := t.Kind == Elsewhere && totals.LastDelivery.After(t.Since.Add(settled))
	if (refused || reached) && now >= r.nextExtra {
		r.nextCheck, r.rest, r.nextExtra = 0, 0, now+r.client.sender.Every
	}
	if r.nextCheck <= now {
		r.refusal = totals.LastRefusal
	}
	r.period, r.request, r.updatedAt = period, known.Request, r.source.UpdatedAt
	return nil
}

// abandonListing drops a listing that is under way. The next covers the same period, and so the same request.
func abandonListing(p *store.CatchUpProgress) {
	if p.Listing.Requested {
		p.Request--
	}
	p.Listing = store.Listing{}
}

// advance finishes the listing before it asks for anything, so that the oldest events come first.
func (r *run) advance(ctx context.Context, known *store.CatchUp) (more bool, err error) {
	p := &known.Progress
	for working := clock.Start(); working.Elapsed() < turnTime; {
		switch {
		case !p.Listing.Began.IsZero():
			err = r.list(ctx, p)
		case r.Store.Clock.Monotonic() >= r.nextCheck:
			err = r.check(ctx, known)
		default:
			return r.recoverSome(ctx, p)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// check begins a listing.
func (r *run) check(ctx context.Context, known *store.CatchUp) (err error) {
	if known.Progress, err = r.plan(ctx, r.client, r.source, *known); err != nil {
		return err
	}
	wait := r.client.sender.Every
	if r.followUp {
		wait = 2 * listLag
	}
	r.nextCheck = r.Store.Clock.Monotonic() + wait
	r.followUp, r.mayOnlyRead, r.rows = false, false, rows{}
	return r.Store.SaveCatchUp(r.source.ID, known.Progress, nil)
}

// list reads one page, and stores how far it has come.
func (r *run) list(ctx context.Context, p *store.CatchUpProgress) error {
	moved := *p
	events, err := r.readPage(ctx, r.client, r.source.ID, &moved)
	if err != nil {
		return err
	}
	missing, err := r.schedule(ctx, r.source, *p, events)
	if err != nil {
		return err
	}
	r.rows.keep(events)
	r.failures = 0
	*p = moved
	r.setTrouble(p, r.lastingTrouble(p.Endpoint))
	return r.Store.SaveCatchUp(r.source.ID, *p, missing)
}

// lastingTrouble is what is still wrong while the API answers, or nil.
func (r *run) lastingTrouble(e store.Endpoint) *trouble {
	switch {
	case !e.Disabled:
		return nil
	case r.client.sender.listsAccount:
		return &trouble{kind: Disabled, message: "The webhook is disabled at " + r.client.name + ". Enable it there. Until then, its events are fetched at each check."}
	}
	return &trouble{kind: Disabled, message: "The webhook is disabled at " + r.client.name + ". Enable it there. Until then, its events are not even listed, and cannot be recovered."}
}

// recoverSome tries the missing events that are due.
func (r *run) recoverSome(ctx context.Context, p *store.CatchUpProgress) (more bool, err error) {
	for working, first := clock.Start(), true; working.Elapsed() < turnTime; first = false {
		m, err := r.Store.NextMissing(ctx, r.source.ID)
		if errors.Is(err, store.ErrNotFound) {
			r.rows = rows{}
			return false, nil
		}
		if err != nil || m.Due.After(r.Store.Clock.Now()) || first && r.Queued != nil && r.Queued(ctx) {
			return false, err
		}
		switch never, err := r.Store.NeverCame(ctx, r.source.ID, []string{m.EventID}); {
		case err != nil:
			return false, err
		case len(never) == 0:
			if err := r.Store.SettleMissing(ctx, r.source.ID); err != nil {
				return false, err
			}
			continue
		}
		err = r.try(ctx, p.Endpoint, m)
		if TroubleOf(err) == Unreachable && r.failures < flaky-1 {
			r.failures++
			continue
		}
		if err != nil {
			return false, err
		}
		r.failures = 0
		if p.Trouble.Kind == Limited {
			r.setTrouble(p, r.lastingTrouble(p.Endpoint))
			return true, r.Store.SaveCatchUp(r.source.ID, *p, nil)
		}
	}
	return true, nil
}

// stumble records a trouble, and rests. After any but a rate limit a check comes first, so that no event uses up
// its tries while the API is down.
func (r *run) stumble(p store.CatchUpProgress, t *trouble) error {
	wait := t.wait
	if t.kind != Limited {
		r.failures++
		wait = backoff.After(r.failures)
		// A listing goes on where it was, unless its cursor may be the cause.
		if t.kind != Unreachable || r.failures >= len(backoff) {
			abandonListing(&p)
		}
		if p.Listing.Began.IsZero() {
			r.nextCheck = 0
		}
		if t.kind != Unreachable {
			wait = r.client.sender.Every
		}
	}
	r.rest = r.Store.Clock.Monotonic() + wait
	r.setTrouble(&p, t)
	return r.Store.SaveCatchUp(r.source.ID, p, nil)
}

func (r *run) setTrouble(p *store.CatchUpProgress, t *trouble) {
	switch {
	case t == nil:
		p.Trouble = store.CatchUpTrouble{}
	case t.kind == p.Trouble.Kind:
		p.Trouble.Message = t.message
	default:
		p.Trouble = store.CatchUpTrouble{Kind: t.kind, Message: t.message, Since: r.Store.Clock.Now()}
	}
}
