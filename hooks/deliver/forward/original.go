package forward

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/filter"
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/memory"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const formType = "application/x-www-form-urlencoded"

var (
	errBadURL   = errors.New("the URL is not valid")
	errNoSource = errors.New("the event's source is not the destination's, or cannot be read")
)

// Signing says how the original format proves itself to a destination.
type Signing int

// The values of Signing.
const (
	Afresh   Signing = iota // in the sender's scheme, on every try
	PassedOn                // with the sender's own signature, since only the sender has the key
	Unsigned                // not at all, since the source is open
)

// Signing returns nil for a destination in another format.
func (f *Forwarder) Signing(to store.Destination) *Signing {
	switch source := f.deps.Source(to.SourceID); {
	case source == nil || to.Format != store.FormatOriginal:
		return nil
	case source.Secret == "" && source.Preset.IsOpen(preset.Settings{Options: source.Options}):
		return new(Unsigned)
	case source.Preset.CanSign(source.Options, cmp.Or(to.Secret, source.Secret)):
		return new(Afresh)
	}
	return new(PassedOn)
}

// original completes r as the request that brought the events. Only one that
// passed its source's check is signed in the sender's name.
func (f *Forwarder) original(ctx context.Context, to store.Destination, r request, events []store.Outgoing) (request, error) {
	first := events[0]
	source := f.deps.Source(first.SourceID)
	if source == nil || first.SourceID != to.SourceID {
		return r, unsendable{"The request could not be signed.", errNoSource}
	}
	stored, err := f.store.Request(ctx, first.Body)
	if err != nil {
		return r, err
	}
	r.asSent(stored, events)
	return f.signOriginal(ctx, to, r, source, stored, first.Body.Checked)
}

// asSent gives r the method, headers and body that brought the events.
func (r *request) asSent(stored store.StoredRequest, events []store.Outgoing) {
	first := events[0]
	r.method, r.header = cmp.Or(stored.Method, http.MethodPost), stored.Header()
	if r.header.Get("Content-Type") == "" && first.Body.ContentType != "" {
		r.header.Set("Content-Type", first.Body.ContentType)
	}
	r.body = first.Body.Bytes
	if stored.Envelope != nil {
		r.body = batchOf(stored, events)
		if stored.Envelope.Form() != inbound.Exact {
			r.encodeAgain(stored.Envelope)
		}
	}
	maps.DeleteFunc(r.header, func(name string, _ []string) bool { return inbound.IsHopByHop(name) })
}

func (f *Forwarder) signOriginal(ctx context.Context, to store.Destination, r request, source *source.Source, stored store.StoredRequest, checked bool) (request, error) {
	r.header.Set(filter.IDHeader, r.id)
	r.addHeaders(to)
	r.url.RawQuery = strings.Trim(r.url.RawQuery+"&"+stored.Query, "&")
	unsigned := r.header.Clone()

	secret := cmp.Or(to.Secret, source.Secret)
	signed, err := preset.Request{}, preset.ErrCannotSign
	if checked && secret != "" {
		signed, err = source.Preset.Sign(preset.Request{Method: r.method, URL: r.url, Header: r.header, Body: r.body, Now: f.store.Clock.Now()}, source.Options, secret)
	}
	switch {
	case err == nil:
		r.url, r.header, r.body = signed.URL, signed.Header, signed.Body
		r.secrets = []string{secret, url.QueryEscape(secret), strings.TrimPrefix(r.header.Get("Authorization"), "Basic ")}
	case !errors.Is(err, preset.ErrCannotSign):
		return r, unsendable{"The request could not be signed.", err}
	case checked && stored.Envelope != nil:
		// The sender's signature holds only for the whole batch.
		if r.body, err = f.wholeBatch(ctx, stored); err != nil {
			return r, err
		}
	}
	r.withoutDropped()

	// What signing has changed may be a token.
	var hidden []string
	for name, values := range r.header {
		if !slices.Equal(values, unsigned[name]) || redact.IsSecretKey(name) || payload.IsSignature(name) {
			hidden = append(hidden, name)
		}
	}
	query := redact.ShowHead(inbound.Head{Query: strings.ReplaceAll(stored.Query, inbound.Dropped, redact.Hidden)}).Query
	r.sent = store.Sent{Head: r.shownHead(to, strings.TrimSuffix("?"+query, "?"), hidden...), Rest: store.RestOriginal}
	return r, nil
}

// encodeAgain describes a batch that was stored as JSON although it came otherwise. A form becomes one again.
func (r *request) encodeAgain(envelope inbound.Envelope) {
	r.header.Del("Content-Encoding")
	sent := r.header.Get("Content-Type")
	fields := gjson.ParseBytes(r.body)
	if media, _, _ := mime.ParseMediaType(sent); media != formType || envelope.Form() != inbound.Decoded || !fields.IsObject() {
		r.header.Set("Content-Type", envelope.ContentType(sent))
		return
	}
	var pairs []string
	for name, value := range fields.ForEach {
		pairs = append(pairs, url.QueryEscape(name.Str)+"="+url.QueryEscape(value.String()))
	}
	r.body = []byte(strings.Join(pairs, "&"))
	r.header.Set("Content-Type", formType)
}

// withoutDropped takes out the credentials whose values were never stored.
func (r *request) withoutDropped() {
	inbound.RemoveDropped(r.header)
	r.url.RawQuery = inbound.QueryWithoutDropped(r.url.RawQuery)
}

// batchOf returns a batch with only these of its items.
func batchOf(stored store.StoredRequest, events []store.Outgoing) []byte {
	bodies := make(map[store.Item][]byte, len(events))
	for _, event := range events {
		bodies[store.Item{Seq: event.Seq}] = event.Body.Bytes
	}
	return stored.Envelope.Fill(func(number int) []byte { return bodies[stored.Items[number]] })
}

// wholeBatch returns a batch with its duplicates too, as they were when they first came.
func (f *Forwarder) wholeBatch(ctx context.Context, stored store.StoredRequest) (text []byte, err error) {
	text = stored.Envelope.Fill(func(number int) []byte {
		body, readErr := f.store.Body(ctx, stored.Items[number].Seq)
		if !errors.Is(readErr, store.ErrNotFound) {
			err = cmp.Or(err, readErr)
		}
		return body.Bytes
	})
	return text, err
}

// holdBatch waits for room in memory for a batch whose items are each too small to ask for it.
func (f *Forwarder) holdBatch(ctx context.Context, items []store.DueForward) error {
	var size int64
	for _, item := range items {
		size += item.Size
	}
	if len(items) == 1 || size < memory.Large {
		return nil
	}
	return f.store.Memory.Hold(ctx, size)
}
