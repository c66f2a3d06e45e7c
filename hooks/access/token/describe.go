package token

import (
	"slices"

	"onceover/hooks/store"
)

// Permission says what a token may do, as people read it: read, read+bodies or admin.
func Permission(t store.Token) string {
	switch {
	case t.Admin:
		return Admin
	case t.Bodies:
		return Read + "+bodies"
	}
	return Read
}

// Slugs names the sources that a token is limited to.
func Slugs(t store.Token, sources []store.Source) (slugs []string) {
	for _, id := range t.Scope.SourceIDs() {
		slug := "(a deleted source)"
		if i := slices.IndexFunc(sources, func(s store.Source) bool { return s.ID == id }); i >= 0 {
			slug = sources[i].Slug
		}
		slugs = append(slugs, slug)
	}
	slices.Sort(slugs)
	return slugs
}
