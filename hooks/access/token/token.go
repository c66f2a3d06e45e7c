// Package token lets programs in: it makes tokens, and turns one that comes with
// a request into an account that the pages and PocketBase's API understand.
package token

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/platform/clock"
	"onceover/hooks/store"
)

const maxName = 80

// The scopes.
const (
	Read  = "read"
	Admin = "admin"
)

// Spec is a token as a person asks for it.
type Spec struct {
	Name, Scope string
	Sources     []string // slugs; none for all
	Bodies      bool
	Expires     string // a period or a date; empty for never
	By          string
}

// FieldError is what is wrong with a request.
type FieldError struct{ Field, Message string }

func (m FieldError) Error() string { return m.Message }

// Issue makes a token and returns its text.
func Issue(ctx context.Context, s *store.Store, r Spec) (string, error) {
	t := store.Token{Name: payload.Line(r.Name, maxName+1), Bodies: r.Bodies, CreatedBy: r.By}
	if length := len([]rune(t.Name)); length == 0 || length > maxName {
		return "", FieldError{"name", fmt.Sprintf("give the token a name of at most %d characters that says who uses it", maxName)}
	}
	scope := strings.ToLower(strings.TrimSpace(r.Scope))
	t.Admin = scope == Admin
	if !t.Admin && scope != Read {
		return "", FieldError{"scope", "the scope must be read or admin"}
	}
	var err error
	if t.ExpiresAt, err = expiry(strings.TrimSpace(r.Expires), s.Clock.Now()); err != nil {
		return "", FieldError{"expires", err.Error()}
	}
	if t.Sources, err = sourceIDs(ctx, s, r.Sources); err != nil {
		return "", err
	}
	text, err := s.AddToken(t)
	if errors.Is(err, store.ErrTokenName) {
		return "", FieldError{"name", fmt.Sprintf("a token named %q is in use; revoke it, or choose another name", t.Name)}
	}
	return text, err
}

func expiry(text string, now time.Time) (time.Time, error) {
	if text == "" || strings.EqualFold(text, "never") {
		return time.Time{}, nil
	}
	at, err := time.Parse(time.DateOnly, text)
	if err != nil {
		period, err := clock.ParsePeriod(text)
		if err != nil {
			return at, fmt.Errorf("the expiry %q is neither a period such as 90d nor a date such as 2030-01-31", text)
		}
		at = now.Add(period)
	}
	if !at.After(now) {
		return at, errors.New("the expiry must be in the future; leave it out for a token that never expires")
	}
	return at, nil
}

func sourceIDs(ctx context.Context, s *store.Store, slugs []string) (ids []string, err error) {
	sources, err := s.Sources(ctx)
	if err != nil {
		return nil, err
	}
	known := make([]string, len(sources))
	for i, source := range sources {
		known[i] = source.Slug
	}
	for _, slug := range slugs {
		i := slices.Index(known, strings.ToLower(strings.TrimSpace(slug)))
		if i < 0 {
			return nil, FieldError{"sources", fmt.Sprintf("there is no source %q; there are: %s", slug, strings.Join(known, ", "))}
		}
		if !slices.Contains(ids, sources[i].ID) {
			ids = append(ids, sources[i].ID)
		}
	}
	return ids, nil
}

// Slugs names the sources that a token is limited to.
func Slugs(t store.Token, sources []store.Source) []string {
	slugs := make([]string, len(t.Sources))
	for i, id := range t.Sources {
		slugs[i] = "(a deleted source)"
		if at := slices.IndexFunc(sources, func(s store.Source) bool { return s.ID == id }); at >= 0 {
			slugs[i] = sources[at].Slug
		}
	}
	return slugs
}
