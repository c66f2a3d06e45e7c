// Package diagnose judges from recorded facts how a source is doing and why an
// event was repeated. It does no I/O, and leaves the words to the views.
package diagnose

import (
	"cmp"
	"time"

	"onceover/hooks/intake"
	"onceover/hooks/store"
)

// SourceHealth is a source with what has reached it.
type SourceHealth struct {
	*intake.Source
	Totals store.Totals
}

// Refusing reports whether the last request was refused, with the settings as they are now.
func (s SourceHealth) Refusing() bool {
	return s.LastRefused() && !s.Totals.LastRefusal.Before(s.UpdatedAt)
}

// LastRefused reports whether the last request was refused, with any settings.
func (s SourceHealth) LastRefused() bool {
	return !s.Archived && s.Totals.LastRefusal.After(s.Totals.LastDelivery)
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

// NeedsSecret reports whether the source refuses everything for want of a secret.
func (s SourceHealth) NeedsSecret() bool { return s.Secret == "" && !s.Open() }

// Quiet reports whether nothing has come for longer than the admin expects.
func (s SourceHealth) Quiet(now time.Time) bool {
	return s.QuietMinutes > 0 && now.Sub(cmp.Or(s.Totals.LastDelivery, s.CreatedAt)) > time.Duration(s.QuietMinutes)*time.Minute
}
