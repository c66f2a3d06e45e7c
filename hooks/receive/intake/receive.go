package intake

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// maxBatchedEvents bounds the batches on their way to the sink, whose events take more memory than their bytes.
const maxBatchedEvents = 60_000

// receive verifies a request, and stores its events. It leaves the counting of a refusal to its caller.
func (h *Handler) receive(
	ctx context.Context, source *source.Source, request preset.Request, replayedBy string,
) (Answer, *preset.Refusal) {
	settings := source.Settings(request.Now)
	// An edge does not know when a source was saved. It lets the offer of a key through, and saveKey refuses
	// it with advice.
	settings.SettingUp = h.SaveKey == nil || source.SettingUp(request.Now)
	held := &share{budget: h.Memory}
	defer held.release()
	result, refusal := h.parse(source, request, settings, held)
	if refusal == nil && result.Key != "" {
		refusal = h.saveKey(source, result.Key)
	}
	if refusal != nil {
		return Answer{}, refusal
	}
	if len(result.Events) == 0 {
		return accepted(result, store.Receipt{Deliveries: []store.DeliveryKey{}}), nil
	}
	if events := int64(len(result.Events)); events > 1 {
		defer h.batched.Add(-events)
		if h.batched.Add(events) > maxBatchedEvents {
			return h.refuse(source.ID, unavailable("Too many large batches are arriving at once.")), nil
		}
	}
	// Only requests that passed the check count against the rate limit, so that strangers cannot use it up.
	if replayedBy == "" {
		if refusal := source.Admit(request.Now); refusal != nil {
			return Answer{}, refusal
		}
	}
	arrival := arrivalOf(source, request, result)
	arrival.ReplayedBy = replayedBy
	return h.storeAndAnswer(ctx, source, arrival, result), nil
}

// storeAndAnswer waits until the sink has made the arrival durable, and only then gives a 2xx.
func (h *Handler) storeAndAnswer(
	ctx context.Context, source *source.Source, arrival *inbound.Arrival, result preset.Result,
) Answer {
	receipt := h.Sink.Accept(ctx, arrival)
	switch {
	case errors.Is(receipt.Err, store.ErrSourceGone):
		return h.refuse("", unknownSource(source.Slug))
	case receipt.Err != nil:
		return h.refuse(source.ID, unavailable("The event could not be stored just now."))
	}
	answer := accepted(result, receipt)
	if source.Answered {
		answer.question, answer.receivedAt = result.Question, arrival.ReceivedAt
	}
	return answer
}

// arrivalOf is what is stored of a request that the source has accepted.
func arrivalOf(s *source.Source, request preset.Request, result preset.Result) *inbound.Arrival {
	if result.Question != nil {
		result.Events[0].Question = result.Question.Stored(s.Answered)
	}
	return &inbound.Arrival{
		SourceID:       s.ID,
		ReceivedAt:     request.Now,
		ContentType:    contentType(request.Header),
		Head:           result.Head,
		Envelope:       result.Envelope,
		Events:         result.Events,
		Checked:        result.Checked,
		PreviousSecret: result.Secret > 0,
		Window:         storedWindow(result.Window),
	}
}

// storedWindow converts a preset's duplicate window, in which 0 means "never a duplicate", to an
// arrival's, in which 0 means "always".
func storedWindow(window time.Duration) time.Duration {
	switch window {
	case preset.Forever:
		return 0
	case 0:
		return inbound.NoDuplicates
	}
	return window
}

// contentType is the header, bounded: it is stored with every event of a batch.
func contentType(header http.Header) string {
	const limit = 256
	value := header.Get("Content-Type")
	return value[:min(len(value), limit)]
}

// saveKey makes a sender's key durable before the sender is told that it was taken.
func (h *Handler) saveKey(source *source.Source, key string) *preset.Refusal {
	if h.SaveKey == nil {
		return &preset.Refusal{Status: http.StatusServiceUnavailable, Kind: preset.KindUnavailable,
			Message: "An edge cannot save the sender's key. Route this URL to the main node until the webhook is set up."}
	}
	if err := h.SaveKey(source.ID, key); err != nil {
		slog.Warn("could not save a sender's key", "source", source.Slug, "error", err)
		return unavailable("The key could not be saved just now.")
	}
	return nil
}
