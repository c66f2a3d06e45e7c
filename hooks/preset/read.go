package preset

import (
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"onceover/hooks/inbound"
	"onceover/hooks/payload"
	"onceover/hooks/wording"
)

// wholeBody is the batch path of a body that is itself the array.
const wholeBody = "."

// item is one event of a verified request, before it is identified.
type item struct {
	header http.Header
	url    *url.URL
	bytes  []byte
	// doc and body are empty when the bytes are unreadable.
	doc  payload.Doc
	body payload.Object
}

// An identifier fills in what the sender states: ID, Type, HappenedAt, Test and
// Retry. It leaves ID empty when the sender's id is missing.
type identifier func(item) Event

// content is what stands for the event in a hash.
func (it item) content() []byte { return it.bytes }

func (r Request) itemOf(bytes []byte, doc payload.Doc) item {
	return item{header: r.Header, url: r.URL, bytes: bytes, doc: doc, body: payload.Index(doc.Get(""))}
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
	doc, err := r.read()
	if path := strings.TrimPrefix(p.batch, wholeBody); p.batch != "" && doc.Get(path).IsArray() {
		return p.split(r, doc, doc.Items(path), p.itemIdentifier(r.itemOf(r.Body, doc)))
	}
	return p.whole(r, doc, err, p.identify), nil
}

func (r Request) read() (payload.Doc, error) {
	return payload.Read(r.Body, r.Header.Get("Content-Type"))
}

// whole makes the request one event. An authentic request is never thrown away:
// one that could not be read is kept and flagged.
func (p *Preset) whole(r Request, doc payload.Doc, readErr error, identify identifier) Result {
	event := p.event(r.itemOf(r.Body, doc), identify)
	if readErr != nil {
		event.Flag = FlagUnreadable
		event.Fingerprint = int64(xxhash.Sum64(r.Body)) // The same 64 bits, in the type that SQLite stores.
		event.Summary = wording.UnreadableLine(event.Type, len(r.Body))
	}
	return Result{Events: []Event{event}}
}

func (p *Preset) split(r Request, whole payload.Doc, items iter.Seq[payload.Doc], identify identifier) (Result, *Refusal) {
	result := Result{Batch: true}
	for doc := range items {
		if len(result.Events) == maxBatch {
			return Result{}, batchTooLarge()
		}
		result.Events = append(result.Events, p.event(r.itemOf(doc.JSON(), doc), identify))
	}
	result.Envelope = envelopeOf(r, whole, result.Events)
	return result, nil
}

// envelopeOf cuts a batch's items out of the body or, where that only wraps the
// JSON that they were found in, out of that JSON.
func envelopeOf(r Request, whole payload.Doc, events []Event) inbound.Envelope {
	text := r.Body
	if _, inBody := payload.Offset(text, whole.JSON()); !inBody {
		text = whole.JSON()
	}
	places := make([]inbound.Place, len(events))
	for i, event := range events {
		start, _ := payload.Offset(text, event.Body) // an item is always a slice of its document
		places[i] = inbound.Place{Start: start, End: start + len(event.Body)}
	}
	return inbound.Cut(text, places)
}

func (p *Preset) event(it item, identify identifier) Event {
	event := identify(it)
	event.Body = it.bytes
	if event.ID == "" {
		event.ID, event.Flag = hashID(event.Type, it.content()), FlagNoID
	} else {
		event.ID = storableID(event.ID)
	}
	p.describe(&event, it.doc, it.body)
	return event
}
