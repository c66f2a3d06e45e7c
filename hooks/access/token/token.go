// Package token lets programs in: it makes tokens, and turns one that comes with
// a request into an account that the pages and PocketBase's API understand.
package token

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"onceover/hooks/access/audit"
	"onceover/hooks/event/payload"
	"onceover/hooks/platform/clock"
	"onceover/hooks/store"
)

const maxName = 80

// What a token may do. The pages and the command call this its scope.
const (
	Read  = "read"
	Admin = "admin"
)

// Spec is a token as a person asks for it.
type Spec struct {
	Name    string
	Scope   string   // Read or Admin
	Sources []string // slugs; none for all
	Bodies  bool
	Expires string // a period or a date; empty for never
}

// FieldError is what is wrong with a Spec.
type FieldError struct{ Field, Message string }

func (e FieldError) Error() string { return e.Message }

// Issue makes a token and returns its text, which cannot be had again.
func Issue(ctx context.Context, s *store.Store, spec Spec) (string, error) {
	sources, err := s.Sources(ctx)
	if err != nil {
		return "", err
	}
	t, err := spec.token(sources, s.Clock.Now())
	if err != nil {
		return "", err
	}
	t.CreatedBy = audit.ActorOf(ctx).Who
	text, err := s.AddToken(t)
	if errors.Is(err, store.ErrTokenName) {
		return "", FieldError{"name", fmt.Sprintf("a token named %q is in use; revoke it, or choose another name", t.Name)}
	}
	if err != nil {
		return "", err
	}
	detail := "scope: " + Permission(t) + " · sources: " + cmp.Or(strings.Join(Slugs(t, sources), ", "), "all")
	audit.Record(ctx, s, store.AuditEntry{Kind: store.AuditAccess, Action: "Made the token",
		Subject: t.Name, Detail: detail})
	return text, nil
}

// Revoke ends a token for good. Doing so twice does no harm.
func Revoke(ctx context.Context, s *store.Store, t store.Token) error {
	err := s.RevokeToken(t.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	audit.Record(ctx, s, store.AuditEntry{Kind: store.AuditAccess, Action: "Revoked the token", Subject: t.Name})
	return nil
}

// Named returns the working token with a name in any letter case, or store.ErrNotFound.
func Named(ctx context.Context, s *store.Store, name string) (store.Token, error) {
	tokens, err := s.Tokens(ctx)
	for _, t := range tokens {
		if t.Works(s.Clock.Now()) && strings.EqualFold(t.Name, strings.TrimSpace(name)) {
			return t, nil
		}
	}
	return store.Token{}, cmp.Or(err, store.ErrNotFound)
}

func (spec Spec) token(sources []store.Source, now time.Time) (t store.Token, err error) {
	permission := strings.ToLower(strings.TrimSpace(spec.Scope))
	t = store.Token{Name: payload.Line(spec.Name, maxName+1), Admin: permission == Admin, Bodies: spec.Bodies}
	if length := len([]rune(t.Name)); length == 0 || length > maxName {
		return t, FieldError{"name", fmt.Sprintf("give the token a name of at most %d characters that says who uses it", maxName)}
	}
	if strings.EqualFold(t.Name, AdminVariable) {
		return t, FieldError{"name", "that name is kept for the token that the variable sets; choose another"}
	}
	if permission != Admin && permission != Read {
		return t, FieldError{"scope", "the scope must be read or admin"}
	}
	if t.ExpiresAt, err = expiry(strings.TrimSpace(spec.Expires), now); err != nil {
		return t, FieldError{"expires", err.Error()}
	}
	t.Scope, err = scopeOf(spec.Sources, sources)
	return t, err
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

func scopeOf(slugs []string, sources []store.Source) (store.Scope, error) {
	var known, ids []string
	for _, source := range sources {
		known = append(known, source.Slug)
	}
	for _, slug := range slugs {
		i := slices.Index(known, strings.ToLower(strings.TrimSpace(slug)))
		if i < 0 {
			problem := fmt.Sprintf("there is no source %q; there are: %s", slug, strings.Join(known, ", "))
			return store.Only(), FieldError{"sources", problem}
		}
		ids = append(ids, sources[i].ID)
	}
	return store.OnlyOrAll(ids), nil
}
