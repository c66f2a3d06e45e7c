// Package diagnose judges from recorded facts how a source is doing and why an
// event was repeated. It does no I/O, and leaves the words to the views.
package diagnose

import (
	"time"

	"onceover/hooks/source"
	"onceover/hooks/store"
)

// SourceHealth is a source with what has reached it.
type SourceHealth struct {
	*source.Source
	Totals store.Totals
	// Quiet is set while its alert is open, which does not count the time that we were down.
	Quiet bool
	Fit   Fit
}

// SourceState is whether a source takes what it is sent.
type SourceState int

// The states. Only Receiving claims that all is well.
const (
	Idle                SourceState = iota // nothing has come yet, or for too long
	Receiving                              // the last request was accepted
	Archived                               // its URL answers 404
	NeedsSecret                            // it refuses everything until it has a secret
	Refusing                               // the last request was refused, with the settings as they are now
	ChangedSinceRefusal                    // the last request was refused, with other settings
	RulesMiss                              // requests are accepted, but the id or batch rule finds nothing in them
	ChangedSinceMiss                       // that was so, with other settings
	Moved                                  // its URL has changed since the last request that it accepted
	SecretUnproven                         // the only secret that it accepts is one that its sender has not used
)

// State judges the source by its settings and its last request.
func (s SourceHealth) State(now time.Time) SourceState {
	switch {
	case s.Archived:
		return Archived
	case s.NeedsSecret():
		return NeedsSecret
	case s.refusing():
		return Refusing
	case s.lastRefused():
		return ChangedSinceRefusal
	case !s.Totals.LastDelivery.IsZero() && s.MovedAt.After(s.Totals.LastDelivery):
		return Moved
	case s.secretUnproven(now):
		return SecretUnproven
	case s.Fit == Unproven:
		return ChangedSinceMiss
	case s.Fit != Fits:
		return RulesMiss
	case s.Totals.LastDelivery.IsZero() || s.Quiet:
		return Idle
	}
	return Receiving
}

func (s SourceHealth) refusing() bool {
	return s.lastRefused() && !s.Totals.LastRefusal.Before(s.SettingsAt)
}

// secretUnproven is true when the last event came under an earlier secret, which is no longer accepted.
func (s SourceHealth) secretUnproven(now time.Time) bool {
	return s.Secret != "" && !s.Totals.LastDelivery.IsZero() && s.Totals.SecretUsed.IsZero() && !s.Rotating(now)
}

func (s SourceHealth) lastRefused() bool { return s.Totals.LastRefusal.After(s.Totals.LastDelivery) }

// OpenToAnyone reports whether whoever knows the URL can add events.
func (s SourceHealth) OpenToAnyone() bool { return !s.Archived && s.Open() }

// SameMachineOnly reports whether a source that is in use refuses other machines for want of a secret.
func (s SourceHealth) SameMachineOnly() bool { return !s.Archived && s.Closed() }

// AwaitsFirstEvent reports whether a source that is in use has never had an event.
func (s SourceHealth) AwaitsFirstEvent() bool {
	return !s.Archived && s.Totals.Events == 0 && s.Totals.LastDelivery.IsZero()
}

// MostlyDiffering reports whether most of the sender's duplicates had another
// body, which means that its id probably names an object and not an event.
func (s SourceHealth) MostlyDiffering() bool {
	differing := s.Totals.Differing
	if s.Slug == store.DefaultSlug {
		differing -= s.Totals.Replays // only here can a replay be typed, and so differ
	}
	return differing > 0 && 2*differing > s.Totals.Duplicates-s.Totals.Replays
}

// Concern is something about a source that an admin should hear of unasked.
type Concern int

// The concerns, the most pressing first.
const (
	RefusedRecently Concern = iota
	MissingRule
	WrongIDRule
	OpenURL
)

// recentRefusal is how long a refusal is worth a warning when no request follows it.
const recentRefusal = 24 * time.Hour

// SourceWarning is a source's most pressing concern.
type SourceWarning struct {
	Source  SourceHealth
	Concern Concern
}

// SourceWarnings gives at most one warning for each source. Open URLs come last, since they lose no event.
func SourceWarnings(sources []SourceHealth, now time.Time) []SourceWarning {
	var list, open []SourceWarning
	for _, s := range sources {
		switch {
		case s.Archived:
		case s.refusing() && now.Sub(s.Totals.LastRefusal) < recentRefusal:
			list = append(list, SourceWarning{s, RefusedRecently})
		case s.State(now) == RulesMiss:
			list = append(list, SourceWarning{s, MissingRule})
		case s.MostlyDiffering():
			list = append(list, SourceWarning{s, WrongIDRule})
		case s.Open():
			open = append(open, SourceWarning{s, OpenURL})
		}
	}
	return append(list, open...)
}
