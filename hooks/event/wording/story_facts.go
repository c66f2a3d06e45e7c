package wording

import (
	"slices"
	"strings"

	"onceover/hooks/event/payload"
)

// StoryFacts is what an event adds to a story. It is stored beside the event.
type StoryFacts struct {
	References []Reference // those that name its story come first
	Step       Step
}

// OwnsOrder reports whether the event's sender gave out the number or id of an order that it names.
func (a StoryFacts) OwnsOrder() bool {
	return slices.ContainsFunc(a.References, func(r Reference) bool { return r.Own && r.Kind == KindOrder })
}

// StoryFacts reads an event. The document must have passed [redact.Doc].
func (w *Wording) StoryFacts(eventType string, doc payload.Doc, named []NamedKey) StoryFacts {
	body := payload.Index(doc.Get(""))
	subject, _ := w.subject(body)
	step := w.step(eventType, subject)
	var c references
	c.addDeclared(w.references, eventType, subject)
	if w.readsKeys {
		c.addSightings(undeclared(eventType, doc, body, subject, named), step.Word == Placed)
	} else if len(named) > 0 {
		c.addSightings(sightings(doc, named, false), false)
	}
	if w.readsKeys && step.Word == Placed && words(subject.Text(paymentStatusPaths)) == Paid {
		step.Word = Paid
	}
	facts := StoryFacts{References: c.finish(), Step: step}
	// A bare "delivered" is said of the message, and not of the order that the message names.
	for _, r := range facts.References {
		if step.Word != "" && facts.Step.Of == "" && r.Role == Joins &&
			(r.Kind != KindOrder || w.readsKeys && len(facts.References) == 1) {
			facts.Step.Of = r.Kind
		}
	}
	return facts
}

// Encode gives the text that [ParseStoryFacts] reads: a line for the step, then one for each
// reference. It is empty for an event with no reference. No part holds a tab or a line end.
func (a StoryFacts) Encode() string {
	if len(a.References) == 0 {
		return ""
	}
	var b strings.Builder
	if s := a.Step; s.Word != "" {
		b.WriteString(strings.Join([]string{s.Word, s.Of, s.Money.Number, s.Money.Currency, mark(s.Money.Unsure)}, "\t"))
	}
	for _, r := range a.References {
		b.WriteString("\n" + r.Kind + "\t" + r.Value + "\t" + string([]byte{byte(r.Role), byte(r.Form)}) + mark(r.Own))
	}
	return b.String()
}

func mark(set bool) string {
	if set {
		return "+"
	}
	return ""
}

// ParseStoryFacts reads what [StoryFacts.Encode] wrote. It passes over a line that is damaged.
func ParseStoryFacts(text string) (a StoryFacts) {
	step, rest, _ := strings.Cut(text, "\n")
	if p := strings.Split(step, "\t"); len(p) == 5 {
		a.Step = Step{Word: p[0], Of: p[1], Money: Money{Number: p[2], Currency: p[3], Unsure: p[4] != ""}}
	}
	for line := range strings.SplitSeq(rest, "\n") {
		if p := strings.Split(line, "\t"); len(p) == 3 && len(p[2]) >= 2 {
			a.References = append(a.References,
				Reference{Kind: p[0], Value: p[1], Role: Role(p[2][0]), Form: Form(p[2][1]), Own: len(p[2]) > 2})
		}
	}
	return a
}
