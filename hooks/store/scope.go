package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"
)

// Scope is the sources whose events a reader may see: [AllSources], or [Only] some. The zero Scope shows nothing.
//
// It travels in a request's context, so a handler cannot forget to pass it on.
// Every query that a viewer or a token can reach leaves out what lies outside
// it: to that reader, such an event does not exist and is in no count.
type Scope struct {
	all     bool
	sources []string
}

// AllSources returns the scope of every source, also of those added later.
func AllSources() Scope { return Scope{all: true} }

// Only returns the scope of the sources with these record ids. With none, it shows nothing.
func Only(sourceIDs ...string) Scope {
	return Scope{sources: slices.Compact(slices.Sorted(slices.Values(sourceIDs)))}
}

// OnlyOrAll reads a list as accounts, tokens and invitations store it, where an empty one means all sources.
func OnlyOrAll(sourceIDs []string) Scope {
	if len(sourceIDs) == 0 {
		return AllSources()
	}
	return Only(sourceIDs...)
}

// Limited reports whether the scope names its sources.
func (s Scope) Limited() bool { return !s.all }

// SourceIDs returns the sources that a limited scope names.
func (s Scope) SourceIDs() []string { return slices.Clone(s.sources) }

// Allows reports whether a source is in the scope.
func (s Scope) Allows(sourceID string) bool {
	return !s.Limited() || slices.Contains(s.sources, sourceID)
}

// Covers reports whether the scope has every source of another.
func (s Scope) Covers(other Scope) bool {
	outside := func(id string) bool { return !s.Allows(id) }
	return !s.Limited() || other.Limited() && !slices.ContainsFunc(other.sources, outside)
}

// Empty reports whether the scope shows nothing.
func (s Scope) Empty() bool { return s.Limited() && len(s.sources) == 0 }

// Value stores the scope as a JSON list. An empty scope is refused, since it would be read back as all sources.
func (s Scope) Value() (driver.Value, error) {
	if s.Empty() {
		return nil, errors.New("a scope with no source cannot be stored")
	}
	return textList(s.sources), nil
}

// Scan reads what Value wrote.
func (s *Scope) Scan(column any) error {
	var ids []string
	if err := (decoded[[]string]{&ids}).Scan(column); err != nil {
		return err
	}
	*s = OnlyOrAll(ids)
	return nil
}

type scopeKey struct{}

// WithScope returns a context whose queries see only a scope.
func WithScope(ctx context.Context, scope Scope) context.Context {
	return context.WithValue(ctx, scopeKey{}, scope)
}

// ScopeOf returns a context's scope. The router gives every request one, and a guest an empty one.
// So a context with none belongs to a job or a command, which work on all sources.
func ScopeOf(ctx context.Context) Scope {
	if scope, ok := ctx.Value(scopeKey{}).(Scope); ok {
		return scope
	}
	return AllSources()
}

// visible returns the SQL condition that a column names a source in the context's
// scope. It has no parameters, and its plus sign keeps it from changing a query's plan.
func visible(ctx context.Context, column string) string {
	scope := ScopeOf(ctx)
	if !scope.Limited() {
		return `1`
	}
	quoted := make([]string, len(scope.sources))
	for i, id := range scope.sources {
		quoted[i] = `'` + strings.ReplaceAll(id, `'`, `''`) + `'`
	}
	return `+` + column + ` IN (` + strings.Join(quoted, `, `) + `)`
}

// withinScope returns the filters that together choose what f does in the context's
// scope. A limited scope gets one for each source, so that each can use that source's
// index. They are to be run in the context returned, whose totals describe whole indexes.
func (f Filter) withinScope(ctx context.Context) (context.Context, []Filter) {
	scope := ScopeOf(ctx)
	if !scope.Limited() {
		return ctx, []Filter{f}
	}
	var filters []Filter
	for _, id := range scope.sources {
		if f.SourceID == "" || f.SourceID == id {
			ofOne := f
			ofOne.SourceID = id
			filters = append(filters, ofOne)
		}
	}
	return WithScope(ctx, AllSources()), filters
}
