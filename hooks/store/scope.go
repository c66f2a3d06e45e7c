package store

import (
	"context"
	"slices"
	"strings"
)

// Scope is the sources whose events a reader may see. The zero Scope is all of them.
//
// It travels in a request's context, so a handler cannot forget to pass it on.
// Every query that a viewer or a token can reach leaves out what lies outside
// it: to that reader, such an event does not exist and is in no count.
type Scope struct{ sources []string }

// Only returns the scope of the sources with these record ids. With none, it is all sources.
func Only(sourceIDs ...string) Scope {
	return Scope{slices.Compact(slices.Sorted(slices.Values(sourceIDs)))}
}

// Limited reports whether the scope names its sources.
func (s Scope) Limited() bool { return len(s.sources) > 0 }

// Allows reports whether a source is in the scope.
func (s Scope) Allows(sourceID string) bool {
	return !s.Limited() || slices.Contains(s.sources, sourceID)
}

type scopeKey struct{}

// WithScope returns a context whose queries see only a scope.
func WithScope(ctx context.Context, scope Scope) context.Context {
	return context.WithValue(ctx, scopeKey{}, scope)
}

// ScopeOf returns a context's scope. Background work has none, and so sees everything.
func ScopeOf(ctx context.Context) Scope {
	scope, _ := ctx.Value(scopeKey{}).(Scope)
	return scope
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
		if ofOne := f; f.SourceID == "" || f.SourceID == id {
			ofOne.SourceID = id
			filters = append(filters, ofOne)
		}
	}
	return WithScope(ctx, Scope{}), filters
}
