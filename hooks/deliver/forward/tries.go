package forward

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

// Shown is a request as people may see it, with its secrets hidden.
type Shown struct {
	Head, Body string
	Cut        bool
}

// Try is one request of a forward, as the pages show it.
type Try struct {
	store.ForwardTry
	Request Shown
}

// Tries returns a forward's latest tries, newest first.
func (f *Forwarder) Tries(ctx context.Context, forward Forward) ([]Try, error) {
	rows, err := f.store.ForwardTries(ctx, forward.Forward)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	body, err := f.store.Body(ctx, forward.Seq)
	if err != nil {
		return nil, ignoreNotFound(err)
	}
	tries := make([]Try, len(rows))
	for i, row := range rows {
		tries[i].ForwardTry = row
		if i > 0 && row.Sent.Rest == rows[i-1].Sent.Rest && slices.Equal(row.Sent.Body, rows[i-1].Sent.Body) {
			tries[i].Request = tries[i-1].Request
			tries[i].Request.Head = row.Sent.Head
		} else {
			tries[i].Request = showSent(row.Sent, body)
		}
	}
	return tries, nil
}

// showSent puts a request together from what was kept of it and from its event's body.
func showSent(sent store.Sent, body store.Body) Shown {
	if sent.Rest == store.RestOriginal {
		return show(sent.Head, body.Read(), body)
	}
	text := sent.Body
	cut := sent.Rest == store.RestCut
	if sent.Rest == store.RestPayload {
		// A large payload is left to the event's page, since it would have to be copied and parsed again.
		rest := []byte(`"…"`)
		cut = body.Unpacked() > memory.Large
		if !cut {
			rest = bytes.ToValidUTF8(body.Read().Doc.JSON(), []byte("\uFFFD"))
		}
		text = slices.Concat(text, rest, []byte("}"))
	}
	shown := show(sent.Head, payload.ReadBody(text, ""), body)
	shown.Cut = shown.Cut || cut
	return shown
}

func ignoreNotFound(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// show also hides the secret keys of the source whose event the body was made of.
func show(head string, body payload.Body, of store.Body) Shown {
	body.SecretKeys = of.SecretKeys
	text, cut := redact.Show(body, shownBody)
	return Shown{Head: head, Body: text, Cut: cut}
}
