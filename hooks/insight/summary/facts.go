package summary

import (
	"slices"
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

// promptFacts is how many facts a prompt has at most.
const promptFacts = 8

// facts is what we know of an event without a model. The model is told to copy them, and its line is held to them.
type facts struct {
	wording.StoryFacts
	// amounts are formatted, each with its currency. The most telling come first.
	amounts []wording.Fact
}

func factsOf(w *wording.Wording, eventType string, doc payload.Doc) facts {
	f := facts{StoryFacts: w.StoryFacts(eventType, doc, nil)}
	if amount := f.Step.Money.String(); amount != "" {
		f.amounts = []wording.Fact{{Label: "Amount", Value: amount}}
	}
	for _, fact := range slices.Concat(w.Facts(doc)) {
		isKnown := slices.ContainsFunc(f.amounts, func(a wording.Fact) bool { return a.Value == fact.Value })
		if !isKnown && isOnlyMoney(fact.Value) {
			f.amounts = append(f.amounts, fact)
		}
	}
	return f
}

func isOnlyMoney(text string) bool {
	text = strings.TrimSuffix(text, wording.OrCents)
	at := number.FindStringIndex(text)
	return at != nil && len(text)-at[1]+at[0] <= len("-XXX\u00a0") && marksMoney(text, at[0], at[1]) != ""
}

// labelled returns the facts for a prompt.
func (f facts) labelled() (list []wording.Fact) {
	add := func(label, value string) {
		isTaken := slices.ContainsFunc(list, func(o wording.Fact) bool { return o.Label == label })
		if value != "" && !isTaken && len(list) < promptFacts {
			list = append(list, wording.Fact{Label: label, Value: value})
		}
	}
	add("outcome", f.Step.Word)
	for _, r := range f.References {
		if numberedNouns[r.Kind] != "" && r.Role == wording.Joins {
			add(r.Name(), r.Value)
		}
	}
	for _, amount := range f.amounts {
		add(strings.ToLower(strings.TrimSpace(amount.Group+" "+amount.Label)), amount.Value)
	}
	return list
}
