package relay

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"time"

	"onceover/hooks/event/inbound"
)

// version is that of every message's format. Adding a field that an older reader
// may ignore keeps it; any other change raises it.
const version = 1

// requestIDForm admits only ids that are one token of a subject.
var requestIDForm = regexp.MustCompile(`^[A-Za-z0-9_-]{1,100}$`)

// request is a message's first line, in JSON. The events' bodies follow it,
// exactly as they came. Times are Unix microseconds.
type request struct {
	Version        int    `json:"version"`
	ID             string `json:"id"`
	SourceID       string `json:"source"`
	Slug           string `json:"slug"`
	ReceivedAt     int64  `json:"received_at"`
	ContentType    string `json:"content_type,omitempty"`
	PreviousSecret bool   `json:"previous_secret,omitempty"`
	Events         []item `json:"events"`

	// A waiting message of release 1 has these few headers, and none of the fields below. It is never written.
	Headers string `json:"headers,omitempty"`

	Head     []byte `json:"head,omitempty"`
	Envelope []byte `json:"envelope,omitempty"`
	Checked  bool   `json:"checked,omitempty"`
	// Window is in nanoseconds. The edge decides it, since it can depend on the request.
	Window time.Duration `json:"window,omitempty"`
}

// item is an event, and how to find its body.
type item struct {
	inbound.Event
	Size     int    `json:"size"`
	Happened *int64 `json:"happened_at,omitempty"`
}

// encode returns a message in pieces, which share the arrival's bodies.
func encode(arrival *inbound.Arrival, id, slug string) (pieces [][]byte, size int) {
	r := request{
		Version: version, ID: id, SourceID: arrival.SourceID, Slug: slug, ReceivedAt: arrival.ReceivedAt.UnixMicro(),
		ContentType: arrival.ContentType, Head: arrival.Head.Append(nil), Envelope: arrival.Envelope,
		Checked: arrival.Checked, PreviousSecret: arrival.PreviousSecret, Window: arrival.Window,
		Events: make([]item, len(arrival.Events)),
	}
	pieces = make([][]byte, 1, 1+len(arrival.Events))
	for i, in := range arrival.Events {
		r.Events[i] = item{Event: in, Size: len(in.Body)}
		if !in.HappenedAt.IsZero() {
			r.Events[i].Happened = new(in.HappenedAt.UnixMicro())
		}
		pieces = append(pieces, in.Body)
		size += len(in.Body)
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(r) // strings and numbers always encode
	pieces[0] = line.Bytes()
	return pieces, size + line.Len()
}

// The reasons for which a message becomes a dead letter.
const (
	reasonUnreadable = "The message is damaged, or no edge wrote it."
	reasonIncomplete = "Some of the message is missing from the broker. Ask the sender to send the request again."
	reasonNewer      = "A newer edge wrote the message, in format %d. Upgrade the main node, then try again."
	reasonSourceGone = "Its source %q no longer exists. Add a source with that name in its URL, then try again."
	reasonRejected   = "The database refused it: %s"
)

// decode reads a message, or gives the reason why it cannot. The arrival's
// bodies share memory with data.
func decode(data []byte) (arrival *inbound.Arrival, slug, reason string) {
	line, bodies, _ := bytes.Cut(data, []byte("\n"))
	var r request
	err := json.Unmarshal(line, &r)
	if r.Version > version {
		return nil, "", fmt.Sprintf(reasonNewer, r.Version)
	}
	if err != nil || r.Version != version || !requestIDForm.MatchString(r.ID) || len(r.Events) == 0 {
		return nil, "", reasonUnreadable
	}
	arrival = &inbound.Arrival{RequestID: r.ID, SourceID: r.SourceID, ReceivedAt: time.UnixMicro(r.ReceivedAt),
		ContentType: r.ContentType, Head: inbound.Head{Headers: r.Headers}, Envelope: r.Envelope,
		Checked: r.Checked, Window: r.Window, PreviousSecret: r.PreviousSecret, Events: make([]inbound.Event, len(r.Events))}
	if r.Head != nil {
		arrival.Head = inbound.ParseHead(r.Head)
	}
	for i, e := range r.Events {
		if e.ID == "" || e.Summary == "" || e.Size < 0 {
			return nil, "", reasonUnreadable
		}
		if e.Size > len(bodies) {
			return nil, "", reasonIncomplete
		}
		e.Body = bodies[:e.Size:e.Size]
		if e.Happened != nil {
			e.HappenedAt = time.UnixMicro(*e.Happened)
		}
		arrival.Events[i] = e.Event
		bodies = bodies[e.Size:]
	}
	if len(bodies) > 0 {
		return nil, "", reasonUnreadable
	}
	return arrival, r.Slug, ""
}
