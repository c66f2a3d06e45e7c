// Package views holds the pages, as templ components. A view is given all that
// it shows and makes no query. Run `make generate` after changing a .templ file.
package views

import (
	"context"
	"time"
)

// Reader is who a page is for, and what every page shows them.
type Reader struct {
	Email string // empty for a guest
	Admin bool
	// Support may write notes and mark events handled, as an admin also may.
	Support bool
	Zone    *time.Location
	Now     time.Time
	Path    string
	// OnAttention says that the feed is showing what needs attention.
	OnAttention bool
	// Address is the inbox's own, with no slash at the end.
	Address string
	// Reloadable is false for the answer to a form, which a reload would send again.
	Reloadable bool
	Flash      Flash
	// Seal encrypts a typed secret for the form that an admin gets back.
	Seal func(secret string) string
	// ConfigFile is the file that the server applies at its start. ListedInFile says that it has the page's record.
	ConfigFile   string
	ListedInFile bool
}

// Flash is the result of the last action, shown once.
type Flash struct {
	Tone Tone
	Text string
}

// Tone is the colour of a notice or a badge.
type Tone string

// The tones, which are CSS classes.
const (
	Plain   Tone = "plain"
	Good    Tone = "good"
	Warn    Tone = "warn"
	Bad     Tone = "bad"
	ByModel Tone = "model"
)

type readerKey struct{}

// WithReader returns the context in which to render a page.
func WithReader(ctx context.Context, r Reader) context.Context {
	return context.WithValue(ctx, readerKey{}, r)
}

// ReaderOf returns who the page that is being rendered is for.
func ReaderOf(ctx context.Context) Reader { return ctx.Value(readerKey{}).(Reader) }
