package preset

import (
	"iter"
	"net/http"

	"github.com/cespare/xxhash/v2"

	"onceover/hooks/inbound"
	"onceover/hooks/payload"
	"onceover/hooks/wording"
)

// item is one event of a verified request, before it is identified.
type item struct {
	header http.Header
	bytes  []byte
	// doc and body are empty when the bytes are unreadable.
	doc  payload.Doc
	body payload.Object
}

// An identifier fills in what the sender states: ID, Type, HappenedAt, Test and
// Retry. It leaves ID empty when the sender's id is missing.
type identifier func(item) Event

// single is for senders that post one event at a time.
func single(identify identifier) func(*Preset, Request, Options) (Result, *Refusal) {
	return func(p *Preset, r Request, _ Options) (Result, *Refusal) {
		doc, err := r.read()
		return p.whole(r, doc, err, identify), nil
	}
}

// array is for senders that post an array of events. Any other body is one event.
func array(identify identifier) func(*Preset, Request, Options) (Result, *Refusal) {
	return func(p *Preset, r Request, _ Options) (Result, *Refusal) {
		doc, err := r.read()
		if doc.Get("").IsArray() {
			return p.batch(r, doc, doc.Items(""), identify)
		}
		return p.whole(r, doc, err, identify), nil
	}
}

func (r Request) read() (payload.Doc, error) {
	return payload.Read(r.Body, r.Header.Get("Content-Type"))
}

// whole makes the request one event. An authentic request is never thrown away:
// one that could not be read is kept and flagged.
func (p *Preset) whole(r Request, doc payload.Doc, readErr error, identify identifier) Result {
	event := p.event(item{r.Header, r.Body, doc, payload.Index(doc.Get(""))}, identify)
	if readErr != nil {
		event.Flag = FlagUnreadable
		event.Fingerprint = int64(xxhash.Sum64(r.Body)) // The same 64 bits, in the type that SQLite stores.
		event.Summary = wording.UnreadableLine(event.Type, len(r.Body))
	}
	return Result{Events: []Event{event}}
}

func (p *Preset) batch(r Request, whole payload.Doc, items iter.Seq[payload.Doc], identify identifier) (Result, *Refusal) {
	result := Result{Batch: true}
	for doc := range items {
		if len(result.Events) == maxBatch {
			return Result{}, batchTooLarge()
		}
		result.Events = append(result.Events, p.event(item{r.Header, doc.JSON(), doc, payload.Index(doc.Get(""))}, identify))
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
		event.ID, event.Flag = hashID(event.Type, it.bytes), FlagNoID
	} else {
		event.ID = storableID(event.ID)
	}
	p.describe(&event, it.doc, it.body)
	return event
}
