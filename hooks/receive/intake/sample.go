package intake

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// A sample is a request on which an admin tries a custom source's rules: a pasted, held or accepted one.

// Paste keeps an admin's sample of a request, in place of the source's last one.
func (h *Holder) Paste(source *source.Source, request preset.Request) error {
	sample := refusedRequest{source: source, request: request, refusal: store.Refusal{At: request.Now}}.sealed()
	sample.Pasted = true
	return h.store.Hold([]store.HeldRequest{sample}, nil)
}

// DeletePasted deletes the source's pasted sample, if it has one.
func (h *Holder) DeletePasted(ctx context.Context, source *source.Source) error {
	id, err := h.store.PastedID(ctx, source.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = h.store.DeleteHeld(source.ID, []int64{id})
	return err
}

// SampleOf returns the request that brought one of the source's events, without its URL, or store.ErrNotFound.
func (h *Holder) SampleOf(ctx context.Context, source *source.Source, eventID string) (store.HeldRequest, error) {
	event, err := h.store.Event(ctx, eventID)
	if err != nil || event.SourceID != source.ID {
		return store.HeldRequest{}, errors.Join(err, store.ErrNotFound)
	}
	body, err := h.store.Body(ctx, event.Seq)
	if err != nil {
		return store.HeldRequest{}, err
	}
	request, err := h.store.Request(ctx, body)
	if err != nil {
		return store.HeldRequest{}, err
	}
	sample := store.HeldRequest{Head: request.Head, Body: body.Bytes,
		At: event.CreatedAt}
	sample.Head.Method = cmp.Or(sample.Head.Method, http.MethodPost) // release 1 did not keep it
	if request.Envelope != nil {
		sample.Body, err = h.refill(ctx, request)
	}
	return sample, err
}

// refill puts a batch together again, as far as its items are kept and are not too many to read.
func (h *Holder) refill(ctx context.Context, request store.StoredRequest) (body []byte, failed error) {
	const mostItems = 200
	room := MaxHeldBody
	body = request.Envelope.Fill(func(number int) []byte {
		if number >= min(len(request.Items), mostItems) || room <= 0 {
			return nil
		}
		item, err := h.store.Body(ctx, request.Items[number].Seq)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			failed = err
		}
		room -= len(item.Bytes)
		return item.Bytes
	})
	return body, failed
}
