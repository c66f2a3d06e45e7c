package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"onceover/hooks/access/audit"
	"onceover/hooks/receive/intake"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// The limits of a replay.
const (
	MaxTimes = 50
	MaxGap   = time.Minute
	// maxLength keeps the caller's wait inside what proxies allow.
	maxLength = 90 * time.Second
)

// ErrBodyGone reports an event whose body has been erased or pruned.
var ErrBodyGone = errors.New("the event no longer has its body")

// Request says what to replay, and how often.
type Request struct {
	// EventID is the record id of a stored event, which goes to its own source.
	EventID string
	// Payload goes to the default source, if there is no EventID.
	Payload []byte
	Times   int
	// Gap is the pause between two sends. With none, they are all sent at once.
	Gap time.Duration
	// By is the admin's address, which each delivery keeps.
	By string
}

// Result is what intake made of a replay.
type Result struct {
	// Sends are in the order in which they were stored.
	Sends []Sent[intake.Answer]
	// Events counts the events that they delivered, and New those of them that were not known.
	Events, New int64
	// FirstSeq is the first of those events, or 0.
	FirstSeq int64
}

// Run sends a request through intake. For bad input, [record.Problem] names the field "times" or "gap".
func Run(ctx context.Context, s *store.Store, handler *intake.Handler, r Request) (Result, error) {
	if err := r.check(); err != nil {
		return Result{}, err
	}
	subject := "a typed payload"
	send := func() intake.Answer { return handler.ReplayPayload(ctx, r.Payload, r.By) }
	if r.EventID != "" {
		event, body, err := storedEvent(ctx, s, r.EventID)
		if err != nil {
			return Result{}, err
		}
		subject = "the event " + r.EventID
		send = func() intake.Answer { return handler.ReplayEvent(ctx, event, body, r.By) }
	}
	sends := Repeat(ctx, r.Times, r.Gap, send)
	audit.Record(ctx, s, store.AuditEntry{Kind: store.AuditForward, Action: "Replayed", Subject: subject})
	if r.Gap == 0 {
		slices.SortStableFunc(sends, byDelivery)
	}
	return resultOf(sends), nil
}

func (r Request) check() error {
	switch {
	case r.Times < 1 || r.Times > MaxTimes:
		return record.Invalid("times", fmt.Sprintf("How many times must be a whole number from 1 to %d.", MaxTimes))
	case r.Gap < 0 || r.Gap > MaxGap:
		return record.Invalid("gap", fmt.Sprintf("The gap must be a number of seconds from 0 to %.0f.", MaxGap.Seconds()))
	case time.Duration(r.Times-1)*r.Gap > maxLength:
		return record.Invalid("gap", fmt.Sprintf(
			"That would take more than %.0f seconds. Send fewer times, or shorten the gap.", maxLength.Seconds()))
	}
	return nil
}

func storedEvent(ctx context.Context, s *store.Store, id string) (store.Event, store.Body, error) {
	event, err := s.Event(ctx, id)
	if err != nil {
		return event, store.Body{}, err
	}
	body, err := s.Body(ctx, event.Seq)
	if errors.Is(err, store.ErrNotFound) {
		err = ErrBodyGone
	}
	return event, body, err
}

func byDelivery(a, b Sent[intake.Answer]) int {
	return slices.CompareFunc(a.Answer.Deliveries, b.Answer.Deliveries, func(a, b store.DeliveryKey) int {
		return cmp.Compare(a.Number, b.Number)
	})
}

func resultOf(sends []Sent[intake.Answer]) Result {
	result := Result{Sends: sends}
	events := map[int64]bool{}
	for _, sent := range sends {
		for _, delivery := range sent.Answer.Deliveries {
			result.FirstSeq = cmp.Or(result.FirstSeq, delivery.Seq)
			events[delivery.Seq] = true
			if delivery.Number == 1 {
				result.New++
			}
		}
	}
	result.Events = int64(len(events))
	return result
}
