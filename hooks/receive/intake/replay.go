package intake

import (
	"context"
	"net/http"
	"net/url"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// ReplayEvent sends a stored event to its own source, unchanged. It enters after
// the signature step, since a stored timestamp has long expired.
func (h *Handler) ReplayEvent(ctx context.Context, event store.Event, body store.Body, admin string) Answer {
	source := h.Sources.ByID(event.SourceID)
	if refusal := refuseIfGone(source, event.SourceID); refusal != nil {
		return refused(refusal)
	}
	return h.storeAndAnswer(ctx, source, &inbound.Arrival{
		SourceID:    source.ID,
		ReceivedAt:  h.Clock.Now(),
		ContentType: body.ContentType,
		Checked:     body.Checked,
		ReplayedBy:  admin,
		Events: []inbound.Event{{ID: event.EventID, Type: event.Type, Summary: body.Line, Body: body.Bytes,
			HappenedAt: event.HappenedAt, Test: event.Test, Flag: event.Flag, Fingerprint: body.Fingerprint}},
	}, preset.Result{})
}

// ReplayPayload sends a payload to the default source as curl would, with its token.
// It can reach no other source, so it never forges a signed sender's event.
func (h *Handler) ReplayPayload(ctx context.Context, payload []byte, admin string) Answer {
	source := h.Sources.BySlug(store.DefaultSlug)
	if refusal := refuseIfGone(source, store.DefaultSlug); refusal != nil {
		return refused(refusal)
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if source.Secret != "" {
		header.Set("Authorization", "Bearer "+source.Secret)
	}
	request := preset.Request{
		Method: http.MethodPost, URL: &url.URL{Path: route}, Header: header, Body: payload, Now: h.Clock.Now(),
	}
	answer, refusal := h.receive(ctx, source, request, admin)
	if refusal != nil {
		return refused(refusal) // an admin's typing says nothing about the sender
	}
	return answer
}

func refuseIfGone(source *source.Source, name string) *preset.Refusal {
	switch {
	case source == nil:
		return unknownSource(name)
	case source.Archived:
		return archivedSource(source.Slug)
	}
	return nil
}
