package source

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"onceover/hooks/event/preset"
	"onceover/hooks/store"
)

// Set holds every source in memory, so that intake reads no database. The
// zero value is empty and safe for concurrent use.
type Set struct {
	// Fetcher serves the presets that call out. Set it before Replace.
	Fetcher preset.Fetcher

	current atomic.Pointer[index]
}

type index struct {
	list         []*Source
	bySlug, byID map[string]*Source
	leftOut      []string // slugs
}

// Replace swaps in a new set. A source that cannot be resolved is left out and
// reported; the others work.
func (s *Set) Replace(rows []store.Source) error {
	set := &index{bySlug: map[string]*Source{}, byID: map[string]*Source{}}
	var errs []error
	for _, row := range rows {
		source, err := Resolve(row)
		if err != nil {
			errs = append(errs, err)
			set.leftOut = append(set.leftOut, row.Slug)
			continue
		}
		source.limiter = limiterOf(row.MaxPerMinute, s.ByID(row.ID))
		source.fetcher = s.Fetcher
		set.list = append(set.list, source)
		set.bySlug[row.Slug], set.byID[row.ID] = source, source
	}
	s.current.Store(set)
	return errors.Join(errs...)
}

// Loaded reports whether Replace has been called.
func (s *Set) Loaded() bool { return s.current.Load() != nil }

// All returns every source, archived ones included. Do not change them.
func (s *Set) All() []*Source { return s.index().list }

// BySlug returns the source with this slug in any letter case, or nil.
func (s *Set) BySlug(slug string) *Source { return s.index().bySlug[strings.ToLower(slug)] }

// FormerlyAt returns the source that had this slug before its last move, or nil.
func (s *Set) FormerlyAt(slug string) *Source {
	for _, source := range s.All() {
		if strings.EqualFold(source.FormerSlug, slug) {
			return source
		}
	}
	return nil
}

// FreeSlug returns name, with a number after it if a source has that slug.
func (s *Set) FreeSlug(name string) string {
	slug := name
	for n := 2; s.BySlug(slug) != nil; n++ {
		slug = name + "-" + strconv.Itoa(n)
	}
	return slug
}

// LeftOut reports whether a slug is that of a source which could not be resolved.
func (s *Set) LeftOut(slug string) bool {
	return slices.Contains(s.index().leftOut, strings.ToLower(slug))
}

// ByID returns the source with this record id, or nil.
func (s *Set) ByID(id string) *Source { return s.index().byID[id] }

// SecretKeys returns the further keys that a source treats as secrets in events of a type.
func (s *Set) SecretKeys(id, eventType string) []string {
	if source := s.ByID(id); source != nil {
		return source.Preset.SecretKeysOf(eventType, source.Options)
	}
	return nil
}

func (s *Set) index() *index {
	if set := s.current.Load(); set != nil {
		return set
	}
	return &index{}
}
