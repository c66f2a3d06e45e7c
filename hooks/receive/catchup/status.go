package catchup

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Status is what is known of one source from its sender's API.
type Status struct {
	Source *source.Source
	store.CatchUp
	Missing store.MissingCount
}

// StatusOf returns a source's. It is empty unless catch-up is [On].
func StatusOf(ctx context.Context, s *store.Store, source *source.Source) (Status, error) {
	if !On(source) {
		return Status{Source: source}, nil
	}
	// In this order, a listing that ends between the two reads cannot hide what it found.
	known, knownErr := s.CatchUp(ctx, source.ID)
	missing, missingErr := s.CountMissing(ctx, source.ID)
	return Status{source, known, missing}, errors.Join(knownErr, missingErr)
}

// Statuses returns those of the sources that catch up, within the context's scope. only is one's id, or empty.
func Statuses(ctx context.Context, s *store.Store, sources []*source.Source, only string) (list []Status, err error) {
	for _, source := range sources {
		if On(source) && store.ScopeOf(ctx).Allows(source.ID) && (only == "" || only == source.ID) {
			status, err := StatusOf(ctx, s, source)
			if err != nil {
				return list, err
			}
			list = append(list, status)
		}
	}
	return list, nil
}

// Checked reports whether a listing has been read to its end.
func (s Status) Checked() bool { return !s.Progress.To.IsZero() }

// Checking reports whether a check is under way, or an admin's request for one waits.
func (s Status) Checking() bool { return s.Requested() || !s.Progress.Listing.Began.IsZero() }

// Lost counts the events that were given up.
func (s Status) Lost() int64 { return s.Missing.GivenUp + s.Missing.Dismissed }

// CompleteUpTo returns the time up to which every listed event is here, but for the gaps. It is zero before the
// first check.
func (s Status) CompleteUpTo() time.Time {
	to := s.Progress.To
	if !s.Missing.Earliest.IsZero() {
		to = earlier(to, s.Missing.Earliest)
	}
	// A gap that reaches the present is not a hole in what is complete, but its end.
	for _, gap := range slices.Backward(s.Progress.Gaps) {
		if gap.From.Before(to) && !gap.To.Before(to) {
			to = gap.From
		}
	}
	return to
}

// NameOf returns the short name of a source's sender.
func NameOf(s *source.Source) string { return shortName(s.Preset) }

func shortName(p *preset.Preset) string {
	name, _, _ := strings.Cut(p.Title, " ")
	return name
}

func senderNames() string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(senders)) {
		p, _ := preset.Find(name)
		names = append(names, shortName(p))
	}
	return english.WordSeries(names, "and")
}
