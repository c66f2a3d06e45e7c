package summary

import (
	"cmp"
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// Stored is a stored event as a wording reads it.
type Stored struct {
	store.EventWithBody
	Readable bool
	Doc      payload.Doc // shortened, and without what its source's own keys hide
	Object   payload.Object
}

// Read reads an event's body. One that is gone is not readable.
func Read(event store.EventWithBody) Stored {
	if event.Removed != "" {
		return Stored{EventWithBody: event}
	}
	body := event.Body.Read()
	doc := redact.Keys(redact.Shorten(body.Doc, body.SecretKeys), body.SecretKeys)
	return Stored{EventWithBody: event, Readable: body.Readable, Doc: doc, Object: payload.Index(doc.Get(""))}
}

func (s Stored) excerpt() payload.Doc { return redact.Excerpt(payload.Body{Doc: s.Doc}) }

// Line gives the built-in line that the event would get now.
func (s Stored) Line(w *wording.Wording) (string, wording.Origin) {
	if !s.Readable {
		return s.Body.Line, wording.General
	}
	return w.Describe(s.Type, s.Object)
}

// PatternOf returns the type of a wording for events of this type.
func PatternOf(eventType string) string {
	if start, _, starred := strings.Cut(eventType, "*"); starred {
		return start + "*"
	}
	return cmp.Or(eventType, wording.NoType)
}

// typeOf is the reverse of [PatternOf].
func typeOf(pattern string) string {
	if pattern == wording.NoType {
		return ""
	}
	return strings.TrimSuffix(pattern, "*")
}
