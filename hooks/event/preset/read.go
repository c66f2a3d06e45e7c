package preset

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

// wholeBody is the batch path of a body that is itself the array.
const wholeBody = "."

// item is one event of a verified request, before it is identified.
type item struct {
	header  http.Header
	url     *url.URL
	subPath string
	bytes   []byte
	// doc and body are empty when the bytes are unreadable.
	doc  payload.Doc
	body payload.Object

	identity []byte // what is hashed, where that is not the bytes
	typeless bool   // its hashed id leaves out a type that was found in the body, as release 1's did
}

// An identifier fills in what the sender states: ID, Type, HappenedAt, Test and
// Retry. It leaves ID empty when the sender's id is missing.
type identifier func(item) inbound.Event

// content is what stands for the event in a hash.
func (it item) content() []byte {
	if it.identity != nil {
		return it.identity
	}
	return it.bytes
}

func (r Request) itemOf(bytes []byte, doc payload.Doc) item {
	return item{header: r.Header, url: r.URL, subPath: r.SubPath, bytes: bytes, doc: doc, body: payload.Index(doc.Get(""))}
}

// item is the whole request, for looking up its fields.
func (r Request) item() item {
	doc, _ := r.read() // An unreadable body has no fields.
	return r.itemOf(r.Body, doc)
}

// fields is [Request.item] that reads the body only if one of these is in it.
func (r Request) fields(wanted ...field) item {
	if slices.ContainsFunc(wanted, field.readsBody) {
		return r.item()
	}
	return item{header: r.Header, url: r.URL}
}

// readEvents finds the events where the declaration says that they are.
func (p *Preset) readEvents(r Request) (Result, *Refusal) {
	body := r.body()
	// JSON Lines are split without a batch path, provided that the id comes from the body and so differs from
	// line to line.
	if p.batch != "" || body.Format == payload.Lines && slices.ContainsFunc(p.id, field.readsBody) {
		if batch, ok := body.Batch(strings.TrimPrefix(p.batch, wholeBody)); ok {
			return p.split(r, body, batch, p.itemIdentifier(r.itemOf(r.Body, body.Doc)))
		}
	}
	return p.single(r, body, p.identify), nil
}

// whole is [Preset.single] for a document that the preset has read or made itself.
func (p *Preset) whole(r Request, doc payload.Doc, readErr error, identify identifier) Result {
	return p.single(r, payload.Body{Bytes: r.Body, Plain: r.Body, Doc: doc, Readable: readErr == nil}, identify)
}

// single makes the request one event. An authentic request is never thrown away:
// one that could not be read is kept and flagged.
func (p *Preset) single(r Request, body payload.Body, identify identifier) Result {
	it := r.itemOf(r.Body, body.Doc)
	it.identity = body.Identity()
	// Release 1 hashed such a body with no type from inside it, and a retry must still match.
	it.typeless = body.Readable && (body.Opaque() && body.Encoding == "" || body.Doc.JSON()[0] == '"')
	event := p.event(it, identify)
	if id := p.formerID(it, body, identify); id != "" && id != event.ID && r.SubPath == "" {
		event.FormerID = id
	}
	if !body.Readable {
		event.Flag = FlagUnreadable
		event.Fingerprint = int64(xxhash.Sum64(r.Body)) // The same 64 bits, in the type that SQLite stores.
		event.Summary = wording.UnreadableLine(event.Type, len(r.Body))
	}
	return Result{Events: []inbound.Event{event}}
}

// formerID returns the id that release 1 gave a body which it could not read, or a multipart body, which
// it hashed with its boundary. For any other body it returns "".
func (p *Preset) formerID(it item, body payload.Body, identify identifier) string {
	// Under an id from a header, the same bytes can be another event.
	if len(body.Bytes) == 0 || !body.Readable || slices.ContainsFunc(p.id, func(f field) bool { return !f.readsBody() }) {
		return ""
	}
	switch {
	case body.Opaque():
		it = item{header: it.header, url: it.url}
	case body.Format != payload.Multipart:
		return ""
	}
	return hashID(identify(it).Type, body.Bytes)
}

// split makes an event of each item of a batch.
func (p *Preset) split(r Request, body payload.Body, batch payload.Batch, identify identifier) (Result, *Refusal) {
	result := Result{Batch: true}
	for doc := range batch.Items {
		if len(result.Events) == maxBatch {
			return Result{}, batchTooLarge()
		}
		result.Events = append(result.Events, p.event(r.itemOf(doc.JSON(), doc), identify))
	}
	result.Envelope = cutOut(body, batch.Text, result.Events)
	return result, nil
}

// envelopeOf is [cutOut] for events that a preset has found in a document itself.
func envelopeOf(r Request, whole payload.Doc, events []inbound.Event) inbound.Envelope {
	body := payload.Body{Plain: r.Body}
	return cutOut(body, body.TextOf(whole), events)
}

// cutOut makes a batch's envelope: its text with the items taken out, marked with how that text relates to
// the bytes sent.
func cutOut(body payload.Body, text []byte, events []inbound.Event) inbound.Envelope {
	places := make([]inbound.Place, len(events))
	for i, event := range events {
		start, _ := payload.Offset(text, event.Body) // an item is always a slice of its text
		places[i] = inbound.Place{Start: start, End: start + len(event.Body)}
	}
	form := inbound.Exact
	if len(text) != len(body.Plain) || &text[0] != &body.Plain[0] {
		form = inbound.Decoded
	} else if body.Encoding != "" {
		form = inbound.Unpacked
	}
	return inbound.Cut(text, places).As(form)
}

// event gives one item its id, type and built-in summary.
func (p *Preset) event(it item, identify identifier) inbound.Event {
	event := identify(it)
	event.Body = it.bytes
	stated := event.ID
	if event.ID == "" {
		event.ID = hashID(event.Type, it.content())
		event.Flag = FlagNoID
	} else {
		event.ID = storableID(event.ID)
	}
	if it.typeless && event.Type != "" && event.ID == hashID(event.Type, it.content()) {
		event.ID = hashID(identify(item{header: it.header, url: it.url}).Type, it.content())
	}
	if it.subPath != "" {
		event.FormerID, event.SharedID = "", "" // earlier releases took no sub-path
		if stated == "" || strings.HasPrefix(stated, hashPrefix) && stated != p.declaredID(it) {
			event.ID = hashID(it.subPath, []byte(event.ID))
		}
	}
	// The id is settled by now, so nothing that is guessed can change it.
	if event.Type == "" && p.takesUsualType() {
		guess(&event, it.body)
	}
	p.describe(&event, it.doc, it.body)
	return event
}
