package kind

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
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
	"onceover/hooks/store/record"
)

// Original sends the request that brought the event, for an app that expects the sender itself.
var Original = register(Kind{
	Name: "original", order: 20,
	Label: "The sender’s original request", Icon: IconCode,
	Hint:       "For an app that you do not change: the sender’s own bytes and headers, signed afresh in its scheme on every try. Choose the source below.",
	SecretHint: "Leave it empty to sign with the source’s secret, which your app has already.",
	AsSender:   true,
	check:      checkOriginal, compose: composeOriginal, send: sendHTTP,
})

const formType = "application/x-www-form-urlencoded"

// ErrNoSource is the [Unsendable] of a request that has no source to be signed for.
var ErrNoSource error = Unsendable{notSigned, errors.New("the event's source is not the destination's, or cannot be read")}

func checkOriginal(d *store.Destination) error {
	if d.SourceID == "" {
		return record.Invalid("source", "The original request is signed in one sender's scheme, so choose its source.")
	}
	return checkURL(d)
}

// Signing says how a request in the sender's name proves itself.
type Signing int

// The values of Signing.
const (
	AsOnceover Signing = iota // it is not in the sender's name
	Afresh                    // in the sender's scheme, on every try
	PassedOn                  // with the sender's own signature, since only the sender has the key
	Unsigned                  // not at all, since the source is open
)

// Signing says how a destination's requests are signed.
func (s *Sender) Signing(to store.Destination) Signing {
	from := s.Source(to.SourceID)
	switch {
	case from == nil || !Of(to.Format).AsSender:
		return AsOnceover
	case from.Secret == "" && from.Preset.IsOpen(preset.Settings{Options: from.Options}):
		return Unsigned
	case from.Preset.CanSign(from.Options, cmp.Or(to.Secret, from.Secret)):
		return Afresh
	}
	return PassedOn
}

func composeOriginal(ctx context.Context, s *Sender, r *Request, events []store.Outgoing) error {
	first := events[0]
	from := s.Source(first.SourceID)
	if from == nil || first.SourceID != r.to.SourceID {
		return ErrNoSource
	}
	stored, err := s.Store.Request(ctx, first.Body)
	if err != nil {
		return err
	}
	r.Request = At(r.URL, stored.Path, stored.Query, AsSent(stored, events))
	r.Header.Set(filter.IDHeader, r.id)
	r.addHeaders()
	unsigned := r.Header.Clone()

	// Only a request that passed its source's check is signed in the sender's name.
	if first.Body.Checked {
		if err := r.signAsSender(ctx, s, from, stored); err != nil {
			return err
		}
	}
	RemoveDropped(&r.Request)

	// What signing has changed may be a token.
	var hidden []string
	for name, values := range r.Header {
		if !slices.Equal(values, unsigned[name]) || redact.IsSecretKey(name) || payload.IsSignature(name) {
			hidden = append(hidden, name)
		}
	}
	r.Header = preset.Spelled(r.Header, from.Options)
	shown := redact.ShowHead(inbound.Head{
		Path: stored.Path, Query: strings.ReplaceAll(stored.Query, inbound.Dropped, redact.Hidden),
	})
	head := r.shownLine(strings.TrimSuffix(shown.Path+"?"+shown.Query, "?")) + r.shownHeaders(hidden...)
	r.Sent = store.Sent{Head: head, Rest: store.RestOriginal}
	return nil
}

// signAsSender leaves the sender's own signature where it cannot make one.
func (r *Request) signAsSender(ctx context.Context, s *Sender, from *source.Source, stored store.StoredRequest) error {
	if secret := cmp.Or(r.to.Secret, from.Secret); secret != "" {
		r.Now = s.Store.Clock.Now()
		signed, err := from.Preset.Sign(r.Request, from.Options, secret)
		if err == nil {
			r.Request = signed
			r.secrets = []string{secret, url.QueryEscape(secret), strings.TrimPrefix(r.Header.Get("Authorization"), "Basic ")}
			return nil
		}
		if !errors.Is(err, preset.ErrCannotSign) {
			return Unsendable{notSigned, err}
		}
	}
	if stored.Envelope == nil {
		return nil
	}
	// The sender's signature holds only for the whole batch.
	var err error
	r.Body, err = wholeBatch(ctx, s.Store, stored)
	return err
}

// AsSent returns the method, headers and body that brought an event, or some items of one batch.
func AsSent(stored store.StoredRequest, events []store.Outgoing) preset.Request {
	first := events[0]
	r := preset.Request{Method: cmp.Or(stored.Method, http.MethodPost), Header: stored.Header(), Body: first.Body.Bytes}
	if r.Header.Get("Content-Type") == "" && first.Body.ContentType != "" {
		r.Header.Set("Content-Type", first.Body.ContentType)
	}
	if stored.Envelope != nil {
		r.Body = batchOf(stored, events)
		if stored.Envelope.Form() != inbound.Exact {
			encodeAgain(&r, stored.Envelope)
		}
	}
	maps.DeleteFunc(r.Header, func(name string, _ []string) bool { return inbound.IsHopByHop(name) })
	return r
}

// At returns a sender's request for a new URL, whose own path and query come before the sender's.
func At(to *url.URL, subPath, query string, r preset.Request) preset.Request {
	r.URL = new(*to)
	inbound.AppendPath(r.URL, subPath)
	r.URL.RawQuery = strings.Trim(to.RawQuery+"&"+query, "&")
	return r
}

// RemoveDropped takes out the credentials whose values were never stored.
func RemoveDropped(r *preset.Request) {
	inbound.RemoveDropped(r.Header)
	r.URL.RawQuery = inbound.QueryWithoutDropped(r.URL.RawQuery)
}

// encodeAgain is for a batch that was stored as JSON although it came otherwise. A form becomes one again, and any
// other gets the headers of what it now is.
func encodeAgain(r *preset.Request, envelope inbound.Envelope) {
	r.Header.Del("Content-Encoding")
	sent := r.Header.Get("Content-Type")
	media, _, _ := mime.ParseMediaType(sent)
	fields := gjson.ParseBytes(r.Body)
	if media != formType || envelope.Form() != inbound.Decoded || !fields.IsObject() {
		r.Header.Set("Content-Type", envelope.ContentType(sent))
		return
	}
	form := make([]byte, 0, len(r.Body))
	for name, value := range fields.ForEach {
		form = fmt.Appendf(form, "&%s=%s", url.QueryEscape(name.Str), url.QueryEscape(value.String()))
	}
	r.Body = bytes.TrimPrefix(form, []byte("&"))
	r.Header.Set("Content-Type", formType)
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
func wholeBatch(ctx context.Context, s *store.Store, stored store.StoredRequest) (text []byte, err error) {
	// A small batch may repeat the ids of many large events.
	var size int64
	text = stored.Envelope.Fill(func(number int) []byte {
		if err != nil {
			return nil
		}
		var body store.Body
		body, err = s.Body(ctx, stored.Items[number].Seq)
		size += int64(len(body.Bytes))
		switch {
		case errors.Is(err, store.ErrNotFound):
			err = nil
		case size > s.Memory.MaxBody()+memory.Large:
			err = Unsendable{notMade, errors.New("with its duplicates as they first came, this batch is larger than a request may be")}
		case err == nil && size > memory.Large:
			err = s.Memory.Hold(ctx, int64(len(body.Bytes)))
		}
		return body.Bytes
	})
	return text, err
}
