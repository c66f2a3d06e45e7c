package forward

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/filter"
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/redact"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// streamDestination takes the place of a destination's id when the id of a pulled request is made.
const streamDestination = "stream"

// Reader is a program that pulls events, in the formats that destinations get.
type Reader struct {
	Address string // of the pages, for links
	// WholeBodies is false for one who sees what a viewer sees.
	WholeBodies bool
}

// Message returns an event as the standard message.
func (r Reader) Message(event store.Outgoing) []byte {
	return kind.NewMessage(r.Address, event, r.WholeBodies).Bytes()
}

// Original is a request as its sender made it, for a reader to sign with a secret of its own.
type Original struct {
	Method string      `json:"method"`
	Path   string      `json:"path"`
	Query  string      `json:"query"`
	Header http.Header `json:"headers"`
	Body   []byte      `json:"body_base64"`
	// Checked says that it passed its source's check. No other may be signed in the sender's name.
	Checked bool `json:"checked"`
	// Withheld says that secrets in the body are hidden, since the reader may not have them.
	Withheld bool `json:"withheld,omitempty"`
}

// Original returns the request that brought an event, or some items of one batch.
// It is nil if it has a secret that the reader may not have, and is no JSON. The source's secret is never in it.
func (f *Forwarder) Original(ctx context.Context, reader Reader, events []store.Outgoing) (*Original, error) {
	first := events[0]
	source := f.deps.Source(first.SourceID)
	if source == nil {
		return nil, kind.ErrNoSource
	}
	stored, err := f.store.Request(ctx, first.Body)
	if err != nil {
		return nil, err
	}
	if !reader.WholeBodies {
		// With the sender's signature, a viewer could send the request again as its sender.
		head := redact.ShowHead(stored.Head)
		stored.Headers = strings.ReplaceAll(head.Headers, ": "+redact.Hidden+"\n", ": "+inbound.Dropped+"\n")
		stored.Path, stored.Query = head.Path, strings.ReplaceAll(head.Query, redact.Hidden, inbound.Dropped)
	}
	r := kind.AsSent(stored, events)
	r.Header.Set(filter.IDHeader, webhookID(first.Event, streamDestination, store.Resend{}))
	o := &Original{
		Method: r.Method, Path: stored.Path, Query: stored.Query, Header: r.Header, Body: r.Body, Checked: first.Body.Checked,
	}

	if !reader.WholeBodies {
		body := first.Body.Read()
		if stored.Envelope != nil {
			body = payload.ReadBody(o.Body, o.Header.Get("Content-Type"))
			for _, item := range events {
				body.SecretKeys = append(body.SecretKeys, item.Body.SecretKeys...)
			}
			body.SecretKeys = slices.Compact(slices.Sorted(slices.Values(body.SecretKeys)))
		}
		if o.Withheld = redact.HasSecret(body); o.Withheld {
			if !body.Readable || body.Format != payload.JSON || body.Charset != "" {
				return nil, nil
			}
			o.Body = redact.Doc(redact.Keys(body.Doc, body.SecretKeys)).JSON()
			o.Header.Del("Content-Encoding")
		}
	}
	// Some senders put the secret itself in the body. Signing with a made-up one replaces it.
	madeUp, _ := source.Preset.ExampleSecrets(source.Options)
	if signed, ok, err := o.Signed(&url.URL{}, source, madeUp, first.CreatedAt); ok && err == nil {
		o.Body = signed.Body
	}
	if o.Body == nil {
		o.Body = []byte{}
	}
	return o, nil
}

// Signed returns the request as a destination at this URL would get it, and
// whether it is signed with the secret.
func (o *Original) Signed(
	to *url.URL, from *source.Source, secret string, now time.Time,
) (_ preset.Request, signed bool, _ error) {
	r := kind.At(to, o.Path, o.Query, preset.Request{Method: o.Method, Header: o.Header.Clone(), Body: o.Body, Now: now})
	if o.Checked && secret != "" {
		ready, err := from.Preset.Sign(r, from.Options, secret)
		if !errors.Is(err, preset.ErrCannotSign) {
			return ready, true, err
		}
	}
	kind.RemoveDropped(&r)
	return r, false, nil
}
