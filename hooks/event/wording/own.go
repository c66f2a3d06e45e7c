package wording

import (
	"cmp"
	"slices"
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

// Own is one of a source's own wordings.
type Own struct {
	Type     string // in any letter case; a final * stands for any ending
	Template string

	parsed Template
}

// NoType is the pattern for events that have no type.
const NoType = "(none)"

// Covers reports whether a pattern stands for an event's type. Letter case is ignored, and a final *
// stands for any ending.
func Covers(pattern, eventType string) bool {
	if start, open := strings.CutSuffix(pattern, "*"); open {
		return strings.HasPrefix(strings.ToLower(eventType), strings.ToLower(start))
	}
	return strings.EqualFold(pattern, cmp.Or(eventType, NoType))
}

// WithOwn returns the wording with a source's own, which come before the
// preset's: an exact type first, then the longest pattern. A template that this
// release cannot read fills no line, since no event may be refused for its summary.
func (w Wording) WithOwn(list []Own) Wording {
	exactness := func(o Own) int {
		if strings.HasSuffix(o.Type, "*") {
			return len(o.Type)
		}
		return 1 << 30
	}
	w.own = slices.SortedStableFunc(slices.Values(list), func(a, b Own) int {
		return cmp.Compare(exactness(b), exactness(a))
	})
	for i := range w.own {
		if parsed, err := Parse(w.own[i].Template); err == nil {
			w.own[i].parsed = parsed
		}
	}
	return w
}

// ownLine gives the line of the first own wording that the body fills, or "".
func (w *Wording) ownLine(eventType string, body payload.Object) string {
	for _, own := range w.own {
		if Covers(own.Type, eventType) {
			if line := w.Fill(own.parsed, eventType, body); line != "" {
				return line
			}
		}
	}
	return ""
}

// Fill gives a template's line for an event, or "" if a value that it needs is missing. It holds no secret.
func (w *Wording) Fill(t Template, eventType string, body payload.Object) string {
	line, _ := w.filler(eventType, body).fill(t.text)
	return payload.Line(line, maxLineRunes)
}

// Missing says why [Wording.Fill] gives no line, in a few words.
func (w *Wording) Missing(t Template, eventType string, body payload.Object) string {
	filler := w.filler(eventType, body)
	for _, p := range t.Placeholders {
		if p.Optional || filler.value(p.text) != "" {
			continue
		}
		paths, _, _ := strings.Cut(p.text, ":")
		name := strings.Join(p.Paths, " or ")
		value := filler.subject.Text(paths)
		switch {
		case value == redact.Hidden:
			return name + " is a secret"
		case value == "" || p.Format == "n":
			return "it has no " + name
		}
		return name + " is not an amount with a currency beside it"
	}
	return "nothing is left of the line"
}

// filler reads the body as a viewer may, since such a template can name any field.
func (w *Wording) filler(eventType string, body payload.Object) template {
	_, verb := splitType(eventType)
	return template{wording: w, subject: redact.Object(body), eventType: eventType, verb: verb, skipsHidden: true,
		isLine: true}
}
