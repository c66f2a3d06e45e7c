// Package route decides whether a destination gets an event, and says why. It does no I/O.
package route

import (
	"slices"
	"strings"
)

// Rule is what a destination takes.
type Rule struct {
	SourceID string   // empty for every source that checks its requests
	Types    []string // empty for all
}

// Event is what a rule looks at.
type Event struct {
	SourceID, Type string
	Checked        bool // its request passed a signature or token check
}

// Verdict is what a rule makes of an event. A later one came closer to being forwarded.
type Verdict int

// The verdicts.
const (
	OtherSource Verdict = iota
	Unchecked
	OtherType
	Forward
)

// Decide says whether an event is forwarded.
func Decide(rule Rule, event Event) Verdict {
	switch {
	case rule.SourceID != "" && rule.SourceID != event.SourceID:
		return OtherSource
	case rule.SourceID == "" && !event.Checked:
		return Unchecked // or a stranger's event would go out under our signature
	case len(rule.Types) > 0 && !slices.ContainsFunc(rule.Types, func(pattern string) bool { return matches(pattern, event.Type) }):
		return OtherType
	}
	return Forward
}

// matches ignores letter case. A final * stands for any ending.
func matches(pattern, eventType string) bool {
	if start, ok := strings.CutSuffix(pattern, "*"); ok {
		return strings.HasPrefix(strings.ToLower(eventType), strings.ToLower(start))
	}
	return strings.EqualFold(eventType, pattern)
}
