package kind

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"onceover/hooks/event/filter"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// Head is what the standard message says of an event, whatever its body.
type Head struct {
	EventID    string `json:"event_id"`
	Source     string `json:"source"`
	Type       string `json:"type"`
	Summary    string `json:"summary"`
	SummaryBy  string `json:"summary_by,omitempty"` // only a model
	ReceivedAt string `json:"received_at"`
	Test       bool   `json:"test"`
	Link       string `json:"link"`
}

// HeadOf takes the address of the pages.
func HeadOf(address string, event store.Outgoing) Head {
	return Head{
		EventID: event.EventID, Source: event.SourceSlug, Type: event.Type, Summary: event.Summary,
		SummaryBy:  event.Model(),
		ReceivedAt: event.CreatedAt.UTC().Format("2006-01-02T15:04:05.000Z"), Test: event.Test, Link: link(address, event),
	}
}

// messageHead is the standard message, but for its payload.
type messageHead struct {
	Head
	// ContentType goes with body_base64, which stands in for a payload that is neither JSON nor a form.
	ContentType string `json:"content_type,omitempty"`
	// Withheld tells a reader of the stream that secrets are hidden or the bytes left out.
	Withheld bool `json:"withheld,omitempty"`
}

// Message is an event as JSON: the standard message. It is written from the event's own bytes when it is needed,
// since a copy can be three times their size.
type Message struct {
	head    []byte // without its closing brace
	opaque  []byte // for body_base64
	payload []byte // as it was sent, so that its numbers and the order of its keys stay
}

// NewMessage takes the address of the pages. Without wholeBody, the message holds only what a viewer may see.
func NewMessage(address string, event store.Outgoing, wholeBody bool) (m Message) {
	head := messageHead{Head: HeadOf(address, event)}
	read := event.Body.Read()
	head.Withheld = !wholeBody && redact.HasSecret(read)
	if head.Withheld {
		read.Doc = redact.Doc(redact.Keys(read.Doc, read.SecretKeys))
	}
	if !head.Withheld && (read.Opaque() || len(read.Files) > 0) {
		head.ContentType = event.Body.ContentType
		m.opaque = event.Body.Bytes
	}
	m.head = bytes.TrimSuffix(jsonPost(head).Body, []byte("}"))
	m.payload = read.Doc.JSON()
	return m
}

// WithReferences returns the message with the member references, as a key's expression gets it. That has one value
// of each kind: an id before a number, since some events of an order have only its id.
func (m Message) WithReferences(facts wording.StoryFacts) Message {
	m.head = slices.Concat(m.head, []byte(`,"references":`), jsonPost(ReferencesOf(facts)).Body)
	return m
}

// With returns the message with the members of a JSON object too.
func (m Message) With(object []byte) Message {
	m.head = slices.Concat(m.head, []byte(","), object[1:len(object)-1])
	return m
}

// ReferencesOf returns an event's references by their kinds, such as pull_request.
func ReferencesOf(facts wording.StoryFacts) map[string]string {
	values, isID := map[string]string{}, map[string]bool{}
	for _, r := range facts.References {
		name := strings.ReplaceAll(r.Kind, " ", "_")
		if r.Role != wording.Listed && r.Role != wording.Hints && (values[name] == "" || r.Form == wording.ID &&
			!isID[name]) {
			values[name], isID[name] = r.Value, r.Form == wording.ID
		}
	}
	return values
}

// link leads to an event's page. A test's event has none.
func link(address string, event store.Outgoing) string {
	if event.ID == "" {
		return address + "/destinations"
	}
	return address + "/events/" + event.ID
}

// Size is about the message's length. Stray bytes make it longer.
func (m Message) Size() int {
	const keys = 32
	return len(m.head) + keys + base64.StdEncoding.EncodedLen(len(m.opaque)) + len(m.payload)
}

// Bytes returns the whole message.
func (m Message) Bytes() []byte {
	out := bytes.NewBuffer(make([]byte, 0, m.Size()))
	_ = m.write(out) // a buffer takes everything
	return out.Bytes()
}

// beforePayload is what precedes the payload, or at least as much of that as a try keeps.
func (m Message) beforePayload() []byte {
	start := Message{head: m.head, opaque: m.opaque[:min(len(m.opaque), keptBody)]}
	return bytes.TrimSuffix(start.Bytes(), []byte("}"))
}

func (m Message) write(to io.Writer) error { return m.WriteFor(to, nil) }

// WriteFor writes the part of the message that an expression can read, or for nil all of it.
func (m Message) WriteFor(to io.Writer, reader *filter.Expression) error {
	w := bufio.NewWriterSize(to, min(m.Size(), 64<<10)) // Flush repeats its first error
	_, _ = w.Write(m.head)
	if len(m.opaque) > 0 && (reader == nil || reader.Reads("body_base64")) {
		_, _ = w.WriteString(`,"body_base64":"`)
		encoder := base64.NewEncoder(base64.StdEncoding, w)
		_, _ = encoder.Write(m.opaque)
		_ = encoder.Close()
		_ = w.WriteByte('"')
	}
	_, _ = w.WriteString(`,"payload":`)
	pieces := [][]byte{m.payload}
	if reader != nil {
		pieces = reader.Excerpt("payload", m.payload)
	}
	for _, piece := range pieces {
		writeValid(w, piece)
	}
	_ = w.WriteByte('}')
	return w.Flush()
}

// writeValid puts U+FFFD for each run of stray bytes, since many libraries decode a body before verifying it.
func writeValid(w *bufio.Writer, text []byte) {
	if utf8.Valid(text) {
		_, _ = w.Write(text)
		return
	}
	for afterStray := false; len(text) > 0; {
		r, size := utf8.DecodeRune(text)
		stray := r == utf8.RuneError && size == 1
		if !stray || !afterStray {
			_, _ = w.WriteRune(r)
		}
		afterStray = stray
		text = text[size:]
	}
}
