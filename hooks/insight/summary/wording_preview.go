package summary

import (
	"context"
	"errors"
	"slices"
	"strings"

	"onceover/hooks/event/wording"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

const (
	shownPreviews = 5
	shownPaths    = 150

	// Types are ranked by the latest volumeEvents, and the first volumeTypes are looked at.
	volumeEvents = 5000
	volumeTypes  = 60
)

// WordingPreview is a template tried on the newest events of its type.
type WordingPreview struct {
	Problem         string // why the template cannot be read
	Rows            []PreviewRow
	Tried, Unfilled int64
	// NewOnly says that the rows show what new events like them would get.
	NewOnly bool

	samples []Stored
}

// PreviewRow is the line that readers see of an event, today and once a wording is saved.
type PreviewRow struct {
	EventID     string
	Today, Line string
	Why         string // why Line is not the template's
}

// Paths lists the values of the events that a template can name.
func (p WordingPreview) Paths() []Path {
	paths := pathsOf(p.samples)
	return paths[:min(len(paths), shownPaths)]
}

// PreviewWording fills a wording, saved or not, from the newest events of its type.
func (s *Service) PreviewWording(ctx context.Context, w store.Wording) (preview WordingPreview, err error) {
	from := s.deps.Source(w.SourceID)
	if from == nil || w.Type == "" || strings.Contains(typeOf(w.Type), "*") {
		return preview, nil
	}
	defer memory.Release(ctx)
	events, err := s.store.OfType(ctx, w.SourceID, w.Type, 0, sampleEvents, sampleBytes)
	if err != nil {
		return preview, err
	}
	template, badTemplate := wording.Parse(w.Template)
	if badTemplate != nil && w.Template != "" {
		preview.Problem = "The template cannot be used: " + badTemplate.Error()
	}
	rows, err := s.store.ActiveWordings(ctx, w.SourceID)
	if err != nil {
		return preview, err
	}
	rows = slices.DeleteFunc(rows, func(other store.Wording) bool {
		return other.ID == w.ID || strings.EqualFold(other.Type, w.Type)
	})
	saved := wordingsOf(from, append(rows, w))
	preview.NewOnly = w.NewOnly
	for _, event := range events {
		sample := Read(event)
		if !sample.Readable {
			continue
		}
		row := PreviewRow{EventID: event.ID, Today: event.Summary, Line: event.Summary}
		line, changes := saved.reword(sample)
		switch corrected := event.SummaryBy == store.ByAdmin; {
		case w.NewOnly:
			row.Line, _ = sample.Line(&saved.all)
		case corrected:
			row.Why = "an admin corrected it"
		case changes:
			row.Line = line.Line
		}
		unfilled := false
		if badTemplate == nil && row.Why == "" {
			own := from.Preset.Fill(template, event.Type, sample.Object)
			if unfilled = own == ""; unfilled {
				row.Why = from.Preset.Missing(template, event.Type, sample.Object)
				preview.Unfilled++
			} else if own != row.Line {
				row.Why = "a wording for a more exact type comes first"
			}
		}
		preview.Tried++
		if len(preview.Rows) < shownPreviews {
			preview.Rows = append(preview.Rows, row)
			preview.samples = append(preview.samples, sample)
		} else if unfilled && preview.Unfilled == 1 {
			preview.Rows[shownPreviews-1] = row // the admin should see one that it does not fit
		}
	}
	return preview, nil
}

// Unworded is a type that gets only the general line.
type Unworded struct {
	SourceID, Type string
	Events         int64
	Line           string
	Request        store.WordingRequest
	MayAsk         bool
}

// UnwordedTypes lists the most frequent types whose newest event would get only the general line, and for which
// none of the wordings is a proposal.
func (s *Service) UnwordedTypes(ctx context.Context, wordings []store.Wording, limit int) ([]Unworded, error) {
	volumes, err := s.store.TypeVolumes(ctx, volumeEvents, volumeTypes)
	if err != nil {
		return nil, err
	}
	var list []Unworded
	for _, v := range volumes {
		from := s.deps.Source(v.SourceID)
		pattern := PatternOf(v.Type)
		proposed := slices.ContainsFunc(wordings, func(w store.Wording) bool {
			return w.State == store.WordingProposed && w.SourceID == v.SourceID && strings.EqualFold(w.Type, pattern)
		})
		if len(list) == limit || from == nil || proposed {
			continue
		}
		body, err := s.store.Body(ctx, v.Newest)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		stored := Read(store.EventWithBody{Type: v.Type, Body: body})
		line, origin := stored.Line(&from.Preset.Wording)
		memory.Release(ctx)
		if origin != wording.General || !stored.Readable {
			continue
		}
		request, err := s.store.WordingRequest(ctx, v.SourceID, pattern)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		list = append(list, Unworded{SourceID: v.SourceID, Type: pattern, Events: v.Events, Line: line,
			Request: request, MayAsk: s.MayAsk(v.SourceID, v.Type) == nil})
	}
	return list, nil
}
