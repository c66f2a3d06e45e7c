package intake

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"onceover/hooks/event/preset"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/story"
	"onceover/hooks/store"
)

// Source is a stored source with its preset and options resolved.
type Source struct {
	store.Source
	Kind    *preset.Preset
	Options preset.Options

	sender  story.Sender
	limiter *rate.Limiter
	fetcher preset.Fetcher
}

// resolve reads a stored source's preset and options.
func resolve(row store.Source) (*Source, error) {
	kind, ok := preset.Find(row.Preset)
	if !ok {
		return nil, fmt.Errorf("source %s has the unknown preset %q", row.Slug, row.Preset)
	}
	source := &Source{Source: row, Kind: kind}
	if len(row.Wordings) > 0 {
		var own []wording.Own
		for _, w := range row.Wordings {
			own = append(own, wording.Own{Type: w.Type, Template: w.Template})
		}
		source.Kind = new(*kind)
		source.Kind.Wording = kind.WithOwn(own)
	}
	// An option from a later release may change the id or the check, so it cannot be passed over.
	options := json.NewDecoder(strings.NewReader(row.Options))
	options.DisallowUnknownFields()
	if err := options.Decode(&source.Options); err != nil {
		return nil, fmt.Errorf("read the options of source %s: %w", row.Slug, err)
	}
	source.sender = senderOf(source)
	return source, nil
}

// Open reports whether anyone who knows the URL can add events.
func (s *Source) Open() bool { return s.Kind.IsOpen(s.settings(time.Now())) }

func (s *Source) settings(now time.Time) preset.Settings {
	settings := preset.Settings{Options: s.Options, Fetcher: s.fetcher}
	if s.Secret != "" {
		settings.Secrets = []string{s.Secret}
		if s.Rotating(now) {
			settings.Secrets = append(settings.Secrets, s.PreviousSecret)
		}
	}
	return settings
}

// Sources holds every source in memory, so that intake reads no database. The
// zero value is empty and safe for concurrent use.
type Sources struct {
	// Fetcher serves the presets that call out. Set it before Replace.
	Fetcher preset.Fetcher

	current atomic.Pointer[sourceSet]
}

type sourceSet struct {
	list         []*Source
	bySlug, byID map[string]*Source
	leftOut      []string // slugs
}

// Replace swaps in a new set. A source that cannot be resolved is left out and
// reported; the others work.
func (s *Sources) Replace(rows []store.Source) error {
	set := &sourceSet{bySlug: map[string]*Source{}, byID: map[string]*Source{}}
	var errs []error
	for _, row := range rows {
		source, err := resolve(row)
		if err != nil {
			errs, set.leftOut = append(errs, err), append(set.leftOut, row.Slug)
			continue
		}
		source.limiter, source.fetcher = limiterOf(row.MaxPerMinute, s.ByID(row.ID)), s.Fetcher
		set.list = append(set.list, source)
		set.bySlug[row.Slug], set.byID[row.ID] = source, source
	}
	s.current.Store(set)
	return errors.Join(errs...)
}

// Loaded reports whether Replace has been called.
func (s *Sources) Loaded() bool { return s.current.Load() != nil }

// All returns every source, archived ones included. Do not change them.
func (s *Sources) All() []*Source { return s.set().list }

// BySlug returns the source with this slug in any letter case, or nil.
func (s *Sources) BySlug(slug string) *Source { return s.set().bySlug[strings.ToLower(slug)] }

func (s *Sources) formerlyAt(slug string) *Source {
	for _, source := range s.All() {
		if strings.EqualFold(source.FormerSlug, slug) {
			return source
		}
	}
	return nil
}

// LeftOut reports whether a slug is that of a source which could not be resolved.
func (s *Sources) LeftOut(slug string) bool {
	return slices.Contains(s.set().leftOut, strings.ToLower(slug))
}

// ByID returns the source with this record id, or nil.
func (s *Sources) ByID(id string) *Source { return s.set().byID[id] }

// SecretKeys returns the further keys that a source treats as secrets.
func (s *Sources) SecretKeys(id string) []string {
	if source := s.ByID(id); source != nil {
		return source.Kind.SecretKeys(source.Options)
	}
	return nil
}

func (s *Sources) set() *sourceSet {
	if set := s.current.Load(); set != nil {
		return set
	}
	return &sourceSet{}
}
