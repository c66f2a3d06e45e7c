package inbound

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"
)

// A message is an arrival on its way from an edge to the database, or waiting as a dead letter.

// MessageVersion is that of every message's format. Adding a field that an older reader
// may ignore keeps it; any other change raises it.
const MessageVersion = 1

// RequestIDForm admits only ids that are one token of a subject.
var RequestIDForm = regexp.MustCompile(`^[A-Za-z0-9_-]{1,100}$`)

// firstLine is a message's first line, in JSON. The events' bodies follow it,
// exactly as they came. Times are Unix microseconds.
type firstLine struct {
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
	Event
	Size     int    `json:"size"`
	Happened *int64 `json:"happened_at,omitempty"`
}

// EncodeMessage returns a message in pieces, which share the arrival's bodies.
func EncodeMessage(arrival *Arrival, id, slug string) (pieces [][]byte, size int) {
	r := firstLine{
		Version: MessageVersion, ID: id, SourceID: arrival.SourceID, Slug: slug, ReceivedAt: arrival.ReceivedAt.UnixMicro(),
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

// Why a message cannot be read.
var (
	ErrDamaged    = errors.New("the message is damaged")
	ErrIncomplete = errors.New("the message is cut off")
)

// NewerFormatError is the version of a message that a later release wrote.
type NewerFormatError int

func (e NewerFormatError) Error() string { return fmt.Sprintf("the message is in format %d", int(e)) }

// DecodeMessage undoes [EncodeMessage]. The arrival's bodies share memory with data.
func DecodeMessage(data []byte) (arrival *Arrival, slug string, err error) {
	line, bodies, _ := bytes.Cut(data, []byte("\n"))
	var r firstLine
	err = json.Unmarshal(line, &r)
	if r.Version > MessageVersion {
		return nil, "", NewerFormatError(r.Version)
	}
	if err != nil || r.Version != MessageVersion || !RequestIDForm.MatchString(r.ID) || len(r.Events) == 0 {
		return nil, "", ErrDamaged
	}
	arrival = &Arrival{RequestID: r.ID, SourceID: r.SourceID, ReceivedAt: time.UnixMicro(r.ReceivedAt),
		ContentType: r.ContentType, Head: Head{Headers: r.Headers}, Envelope: r.Envelope,
		Checked: r.Checked, Window: r.Window, PreviousSecret: r.PreviousSecret, Events: make([]Event, len(r.Events))}
	if r.Head != nil {
		arrival.Head = ParseHead(r.Head)
	}
	for i, e := range r.Events {
		if e.ID == "" || e.Summary == "" || e.Size < 0 {
			return nil, "", ErrDamaged
		}
		if e.Size > len(bodies) {
			return nil, "", ErrIncomplete
		}
		e.Body = bodies[:e.Size:e.Size]
		if e.Happened != nil {
			e.HappenedAt = time.UnixMicro(*e.Happened)
		}
		arrival.Events[i] = e.Event
		bodies = bodies[e.Size:]
	}
	if len(bodies) > 0 {
		return nil, "", ErrDamaged
	}
	return arrival, r.Slug, nil
}
