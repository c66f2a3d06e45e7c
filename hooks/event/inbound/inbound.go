// Package inbound holds what a sender sent, on its way from a preset to the
// store, directly or through the relay. It does no I/O.
package inbound

import "time"

// Arrival is one accepted request. It is stored whole or not at all.
type Arrival struct {
	SourceID    string
	ReceivedAt  time.Time
	ContentType string
	Head        Head
	// Envelope is what is left of a body that was split into Events, and nil for any other.
	Envelope Envelope
	Events   []Event

	Checked        bool   // it passed a signature or token check, which an open source does not make
	PreviousSecret bool   // it passed with the secret that is being rotated out
	ReplayedBy     string // the admin who sent it again; empty for a sender
	RequestID      string // set by an edge; an arrival that was stored before changes nothing
	HeldID         int64  // set when a held request is checked again; storing deletes that, or does nothing if it is gone

	// Fetched is set when catch-up got the event from its sender's API, and says so in a sentence. Such an arrival
	// is never a duplicate: if its event is known, it changes nothing.
	Fetched string

	// Window is how long a repeat of an id counts as a duplicate: 0 for ever, or NoDuplicates.
	Window time.Duration
}

// NoDuplicates is the Window of a source at which every request is a new event.
const NoDuplicates time.Duration = -1

// Event is one thing that happened, as its preset read it. The JSON names are
// those of the relay's messages, and cannot change.
type Event struct {
	// ID is at most 512 bytes of valid UTF-8 without NUL, to be compared exactly.
	ID string `json:"event_id"`
	// FormerID is the id that an earlier release would have given this event, where that differs from ID. If an
	// event is stored under it, this one is its duplicate.
	FormerID string `json:"former_id,omitempty"`
	// SharedID is an id that release 2 gave to this event and to others too. What it stored under that id is this
	// event only if the content is the same.
	SharedID string `json:"shared_id,omitempty"`
	// Type is one short line, and may be empty.
	Type string `json:"type,omitempty"`
	// Summary is the built-in line, of 1 to 300 characters.
	Summary string `json:"summary"`
	// Worded says that one of the source's own wordings wrote Summary, so the model is not asked.
	Worded bool `json:"worded,omitempty"`
	// Body is the request's exact bytes, or a batch item's own. It shares their memory.
	Body []byte `json:"-"`
	// HappenedAt is zero when the sender does not say.
	HappenedAt time.Time `json:"-"`
	Test       bool      `json:"test,omitempty"`
	Flag       string    `json:"flag,omitempty"`
	// Fingerprint is equal for bodies that differ only in key order, spacing,
	// escapes or fields that change on a retry. It is stable across releases.
	Fingerprint int64 `json:"fingerprint"`
	// Retry is what the sender says about this delivery, such as
	// "retry 2 (http_timeout)", and is "" for a first one.
	Retry string `json:"retry,omitempty"`
	// Question is set if the sender waits for an app's own answer.
	Question *Question `json:"question,omitempty"`
}

// Question is what is stored of a request that an app is to answer.
type Question struct {
	Name string `json:"name"`
	// Live says that its source had a destination that answers.
	Live bool `json:"live,omitempty"`
	// Fresh is for how long that destination may still be sent it, unless it is NeverStale.
	Fresh      time.Duration `json:"fresh,omitempty"`
	NeverStale bool          `json:"never_stale,omitempty"`
}
