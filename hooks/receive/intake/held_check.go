package intake

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// A step of a check ends past either number, which bounds its memory and how long senders wait behind its commit.
const checkedTogether, eventsCheckedTogether = 16, 1000

// Outcome is what came of checking held requests again.
type Outcome struct {
	Passed, Refused    int64 // requests
	Events, Duplicates int64 // in those that passed
	// Copies are those of the Events whose id was seen before, and which the source's rule for repeats takes as new.
	Copies int64
	// Reason is why the last of the refused ones stays held.
	Reason string
}

// CheckAgain runs a held request through the source's settings of today, at its time of arrival, and stores it
// if it passes. The transaction that stores a request also deletes it, so no two checks store it twice.
func (h *Holder) CheckAgain(ctx context.Context, source *source.Source, id int64) (Outcome, error) {
	return h.checkAgain(ctx, source, []int64{id}, "Checked a held request of")
}

// CheckAllAgain is [Holder.CheckAgain] for all that a source holds, oldest first. After an error the outcome
// still counts what was done.
func (h *Holder) CheckAllAgain(ctx context.Context, source *source.Source) (Outcome, error) {
	ids, err := h.store.HeldIDs(ctx, source.ID)
	if err != nil {
		return Outcome{}, fmt.Errorf("list the held requests: %w", err)
	}
	return h.checkAgain(ctx, source, ids, "Checked the held requests of")
}

func (h *Holder) checkAgain(ctx context.Context, source *source.Source, ids []int64, action string) (Outcome, error) {
	var outcome Outcome
	var err error
	for len(ids) > 0 && err == nil {
		ids, err = h.checkSome(ctx, source, ids, &outcome)
	}
	h.audit(ctx, store.AuditChange, action, source, outcome.Passed+outcome.Refused)
	return outcome, errors.Join(err, h.recount(ctx))
}

// checkSome checks the first few requests, and returns the rest.
func (h *Holder) checkSome(ctx context.Context, source *source.Source, ids []int64, outcome *Outcome) ([]int64, error) {
	var arrivals []*inbound.Arrival
	var changed []store.Held
	var eventless []int64 // handshakes and empty batches
	for checked, events := 0, 0; len(ids) > 0 && checked < checkedTogether && events < eventsCheckedTogether; checked++ {
		id := ids[0]
		ids = ids[1:]
		held, err := h.store.HeldRequest(ctx, source.ID, id)
		if errors.Is(err, store.ErrNotFound) || held.Pasted {
			continue
		}
		if err != nil {
			return ids, fmt.Errorf("read a held request: %w", err)
		}
		arrival, refusal := h.Judge(source, held)
		switch {
		case refusal != nil:
			outcome.Refused++
			outcome.Reason = refusal.Message
			if refusal.Message != held.Message && !source.Archived && !wasVerified(held) {
				held.Status, held.Kind, held.Message = refusal.Status, refusal.Kind, refusal.Message
				changed = append(changed, held.Held)
			}
		case len(arrival.Events) == 0:
			eventless = append(eventless, id)
		default:
			arrivals = append(arrivals, arrival)
			events += len(arrival.Events)
		}
	}
	var failed error
	var receipts []store.Receipt
	if len(arrivals) > 0 {
		receipts = h.committer.AcceptAll(arrivals)
	}
	for _, receipt := range receipts {
		if receipt.Err != nil {
			failed = fmt.Errorf("store a held request: %w", receipt.Err)
		} else if len(receipt.Deliveries) > 0 { // otherwise another check came first
			outcome.Passed++
			outcome.Duplicates += int64(receipt.Duplicates())
			outcome.Events += int64(len(receipt.Deliveries) - receipt.Duplicates())
			outcome.Copies += receipt.Copies
		}
	}
	deleted, err := h.store.DeleteHeld(source.ID, eventless)
	outcome.Passed += deleted
	if err == nil && len(changed) > 0 {
		err = h.store.RefuseHeld(changed)
	}
	return ids, errors.Join(failed, err)
}

// wasVerified reports whether only the rate limit refused a request, which comes after the check.
func wasVerified(held store.HeldRequest) bool {
	return held.NeedsCheck && held.Status == http.StatusTooManyRequests
}

// Judge returns what checking a held request again would store, or why it would stay held.
func (h *Holder) Judge(source *source.Source, held store.HeldRequest) (*inbound.Arrival, *preset.Refusal) {
	if source.Archived {
		return nil, archivedSource(source.Slug)
	}
	settings := source.Settings(h.store.Clock.Now())
	if held.NeedsCheck && source.Unchecked() {
		return nil, &preset.Refusal{Status: http.StatusUnauthorized, Kind: preset.KindNoSecret,
			Message: "This request came while the source had a check, so it is stored only if it passes one. Give the source its secret."}
	}
	if source.Closed() && !held.Local {
		return nil, closedSource(source, "This one did not count as such when it came.")
	}
	settings.Verified = wasVerified(held)
	request := reopen(held, settings)
	result, refusal := source.Preset.Receive(request, settings)
	if refusal != nil {
		if refusal.Kind == preset.KindSignature && request.Header.Get("Authorization") == inbound.Dropped {
			refusal = &preset.Refusal{Status: refusal.Status, Kind: refusal.Kind,
				Message: refusal.Message + ". If the sender signs in Authorization, that was not kept, and only the sender can send this again"}
		}
		return nil, refusal
	}
	if lacksToken(held, request) && !settings.Verified {
		return nil, &preset.Refusal{Status: http.StatusUnauthorized, Kind: preset.KindToken,
			Message: "The body carried a token that is not this source's secret. It was not kept, so the body cannot be stored as it came."}
	}
	if slices.ContainsFunc(result.Events, func(e inbound.Event) bool { return strings.Contains(e.ID, inbound.Dropped) }) {
		return nil, &preset.Refusal{Status: http.StatusBadRequest, Kind: preset.KindNoID,
			Message: "The id is made from a value that looked like a credential, and so was not kept. Ask the sender to send this again."}
	}
	arrival := arrivalOf(source, request, result)
	arrival.HeldID = held.ID
	return arrival, nil
}
