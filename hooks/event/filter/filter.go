// Package filter decides whether a destination gets an event, and says why. It does no I/O.
package filter

import (
	"strings"

	"onceover/hooks/event/wording"
)

// Rule is what a destination takes, as far as that can be told without an event's body.
type Rule struct {
	SourceID string   // empty for every source that checks its requests
	Types    []string // empty for all; one that starts with ! leaves a type out
}

// Subject is what a rule looks at.
type Subject struct {
	SourceID, Type string
	Checked        bool // its request passed a signature or token check
}

// Verdict is what a rule makes of an event.
type Verdict int

// The verdicts.
const (
	OtherSource Verdict = iota
	Unchecked
	OtherType
	TypeLeftOut
	Forward // unless the destination's filter, an [Expression], is not true
)

// Decide says whether an event is forwarded.
func Decide(rule Rule, event Subject) Verdict {
	switch {
	case rule.SourceID != "" && rule.SourceID != event.SourceID:
		return OtherSource
	case rule.SourceID == "" && !event.Checked:
		return Unchecked // or a stranger's event would go out under our signature
	}
	return OfType(rule.Types, event.Type)
}

// OfType says whether a list of types lets one through. A ! leaves a type out, and a list that names
// none takes all others.
func OfType(patterns []string, eventType string) Verdict {
	listed, chosen := false, false
	for _, pattern := range patterns {
		pattern, leavesOut := strings.CutPrefix(pattern, "!")
		switch {
		case !leavesOut:
			listed = true
			chosen = chosen || wording.Covers(pattern, eventType)
		case wording.Covers(pattern, eventType):
			return TypeLeftOut
		}
	}
	if listed && !chosen {
		return OtherType
	}
	return Forward
}

// ChoosesType reports whether a list of types, written as a [Rule]'s is, takes this one.
func ChoosesType(types []string, eventType string) bool {
	return Decide(Rule{Types: types}, Subject{Type: eventType, Checked: true}) == Forward
}
