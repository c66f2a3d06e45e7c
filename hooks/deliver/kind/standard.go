package kind

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"unicode/utf8"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/store"
)

// Standard sends the event as JSON, signed as Standard Webhooks says.
var Standard = register(Kind{
	Name: "standard", order: 10,
	Label: "The event, as JSON", Icon: IconCode,
	SecretHint: "Leave it empty, and Onceover makes one and shows it once.",
	OwnMessage: true,
	check:      checkURL, compose: composeStandard, send: sendHTTP,
})

func composeStandard(ctx context.Context, s *Sender, r *Request, events []store.Outgoing) (err error) {
	message, beforePayload := standardMessage(s.Address, events[0], true)
	r.Header = http.Header{"Content-Type": {"application/json"}}
	if r.to.Body == "" {
		r.Body = message
		r.keep(message[:beforePayload], store.RestPayload)
	} else {
		if r.Body, err = s.Expressions.reshape(ctx, r.to.Body, message); err != nil {
			return err
		}
		r.keep(r.Body, "")
	}
	return r.signAsOnceover(s.Store.Clock.Now())
}

// messageHead is the standard message, but for its payload.
type messageHead struct {
	EventID    string `json:"event_id"`
	Source     string `json:"source"`
	Type       string `json:"type"`
	Summary    string `json:"summary"`
	ReceivedAt string `json:"received_at"`
	Test       bool   `json:"test"`
	Link       string `json:"link"`
	// These two stand in for a payload that is neither JSON nor a form.
	ContentType string `json:"content_type,omitempty"`
	Body        []byte `json:"body_base64,omitempty"`
	// Withheld tells a reader of the stream that secrets are hidden or the bytes left out.
	Withheld bool `json:"withheld,omitempty"`
}

// StandardMessage returns an event as JSON. address is that of the pages. Without wholeBody, it holds only what a
// viewer may see.
func StandardMessage(address string, event store.Outgoing, wholeBody bool) []byte {
	message, _ := standardMessage(address, event, wholeBody)
	return message
}

func standardMessage(address string, event store.Outgoing, wholeBody bool) (message []byte, beforePayload int) {
	head := messageHead{
		EventID: event.EventID, Source: event.SourceSlug, Type: event.Type, Summary: event.Summary,
		ReceivedAt: event.CreatedAt.UTC().Format("2006-01-02T15:04:05.000Z"), Test: event.Test, Link: link(address, event),
	}
	read := event.Body.Read()
	head.Withheld = !wholeBody && redact.HasSecret(read)
	if head.Withheld {
		read.Doc = redact.Doc(redact.Keys(read.Doc, read.SecretKeys))
	}
	text := PayloadOf(read)
	if !head.Withheld && (read.Opaque() || len(read.Files) > 0) {
		head.ContentType = event.Body.ContentType
		head.Body = event.Body.Bytes
	}
	// The payload is spliced in, so its numbers and the order of its keys stay as sent.
	message = slices.Concat(bytes.TrimSuffix(jsonPost(head).Body, []byte("}")), []byte(`,"payload":`), text, []byte("}"))
	return message, len(message) - len(text) - 1
}

// link leads to an event's page. A test's event has none.
func link(address string, event store.Outgoing) string {
	if event.ID == "" {
		return address + "/destinations"
	}
	return address + "/events/" + event.ID
}

// PayloadOf returns a body as the standard message's payload.
func PayloadOf(read payload.Body) []byte {
	// Stray bytes go, since many libraries decode a body before verifying it.
	text := read.Doc.JSON()
	if !utf8.Valid(text) {
		return bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	return text
}
