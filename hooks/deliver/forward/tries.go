package forward

import (
	"context"
	"errors"
	"slices"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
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
		sent := row.Sent
		switch {
		case i > 0 && sent.Rest == rows[i-1].Sent.Rest && slices.Equal(sent.Body, rows[i-1].Sent.Body):
			tries[i].Request = tries[i-1].Request
			tries[i].Request.Head = sent.Head
		case sent.Rest == store.RestOriginal:
			tries[i].Request = show(sent.Head, body.Read(), body)
		case sent.Rest == store.RestPayload:
			message := slices.Concat(sent.Body, kind.PayloadOf(body.Read()), []byte("}"))
			tries[i].Request = show(sent.Head, payload.ReadBody(message, ""), body)
		default:
			tries[i].Request = show(sent.Head, payload.ReadBody(sent.Body, ""), body)
			tries[i].Request.Cut = sent.Rest == store.RestCut
		}
	}
	return tries, nil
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
