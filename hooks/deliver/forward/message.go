package forward

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
)

// webhookID is made only of what a restored backup would have too: an event
// that the backup lacks gets the same id when its sender sends it again.
// Receivers remember these ids, so the recipe must never change.
func webhookID(event store.Event, destinationID string, again int64) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%d\n%s", event.SourceID, destinationID, max(0, again), event.EventID))
	return "msg_" + hex.EncodeToString(sum[:16])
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

// standardMessage returns an event as JSON, and how much of that comes before the payload.
func (f *Forwarder) standardMessage(event store.Outgoing) (message []byte, beforePayload int) {
	return Reader{Address: f.deps.Address, WholeBodies: true}.message(event)
}

func (r Reader) message(event store.Outgoing) (message []byte, beforePayload int) {
	head := messageHead{
		EventID: event.EventID, Source: event.SourceSlug, Type: event.Type, Summary: event.Summary,
		ReceivedAt: event.CreatedAt.UTC().Format("2006-01-02T15:04:05.000Z"), Test: event.Test, Link: link(r.Address, event),
	}
	read := event.Body.Read()
	head.Withheld = r.withholds(read)
	if head.Withheld {
		read.Doc = redact.Doc(redact.Keys(read.Doc, read.SecretKeys))
	}
	text := payloadOf(read)
	if !head.Withheld && (read.Opaque() || len(read.Files) > 0) {
		head.ContentType, head.Body = event.Body.ContentType, event.Body.Bytes
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(head) // texts, bytes and booleans always encode
	// The payload is spliced in, so its numbers and the order of its keys stay as sent.
	message = slices.Concat(bytes.TrimSuffix(out.Bytes(), []byte("}\n")), []byte(`,"payload":`), text, []byte("}"))
	return message, len(message) - len(text) - 1
}

func (f *Forwarder) chatMessage(event store.Outgoing) chat.Message {
	title := event.SourceSlug
	if event.Type != "" {
		title += " · " + event.Type
	}
	return chat.Message{Title: title, Text: event.Summary, Link: link(f.deps.Address, event), Test: event.Test}
}

// link leads to an event's page. A test's event has none.
func link(address string, event store.Outgoing) string {
	if event.ID == "" {
		return address + "/destinations"
	}
	return address + "/events/" + event.ID
}

// payloadOf returns a body as the standard message's payload.
func payloadOf(read payload.Body) []byte {
	// Stray bytes go, since many libraries decode a body before verifying it.
	text := read.Doc.JSON()
	if !utf8.Valid(text) {
		return bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	return text
}
