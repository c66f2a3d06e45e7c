package wording

import (
	"onceover/hooks/event/payload"
)

// OrderPaths are where any sender's JSON tends to have an order's number.
const OrderPaths = orderPaths

// Table declares a sender's wording. Its paths start at the subject, and | separates alternatives.
type Table struct {
	// Subjects are the paths of the object that an event is about. Without one, the body is the subject.
	Subjects string
	// Lines holds a [template] for each type. "invoice.*" covers the types not listed, and "*" all others.
	Lines map[string]string
	// LineKey picks the entry of Lines where the type alone does not say enough, as when the outcome is a field.
	LineKey func(eventType string, subject payload.Object) string
	// Money is nil for a sender that has no convention.
	Money Unit
	// KeyFacts and References are pairs of a label and paths, most telling first. See [declaration] for the labels of
	// references.
	KeyFacts, References [][2]string
	// Steps has rows of line keys (see [holds]), a step of a purchase such as [Paid], and the paths of its amount. The
	// first that fits counts.
	Steps [][3]string
	// Objects says which of the sender's objects are money. The first that fits counts.
	Objects []Object
	// Processor is true for a sender that moves the money itself, and false for one that is told of it, as a shop is.
	Processor bool
	// IsNoise names the keys that only repeat others or only serve programs.
	IsNoise func(key string) bool
	// Problems are the types or line keys that someone should look at. * stands for any text.
	Problems []string
}

// New returns the wording that a table declares.
func New(t Table) Wording {
	pairs := func(list [][2]string) (all []labelled) {
		for _, pair := range list {
			all = append(all, labelled{pair[0], pair[1]})
		}
		return all
	}
	return Wording{
		subjects: t.Subjects, lines: t.Lines, lineKey: t.LineKey, unit: t.Money,
		keyFacts: pairs(t.KeyFacts), references: declare(pairs(t.References)),
		steps: t.Steps, objects: t.Objects, processor: t.Processor, isNoise: t.IsNoise, problems: t.Problems,
	}
}
