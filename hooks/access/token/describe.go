package token

import (
	"cmp"
	"strings"

	"onceover/hooks/store"
)

// Grants says what a token may do, for the audit trail.
func Grants(t store.Token, sources []store.Source) string {
	return "scope: " + ScopeOf(t) + " · sources: " + cmp.Or(strings.Join(Slugs(t, sources), ", "), "all")
}

func ScopeOf(t store.Token) string {
	switch {
	case t.Admin:
		return Admin
	case t.Bodies:
		return Read + "+bodies"
	}
	return Read
}
