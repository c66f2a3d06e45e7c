package attention

import (
	"slices"
	"strings"
	"time"

	"onceover/hooks/event/filter"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/ledger"
	"onceover/hooks/insight/story"
	"onceover/hooks/store"
)

func starts(x store.Expectation, e store.Event) bool {
	return (x.SourceID == "" || x.SourceID == e.SourceID) && filter.ChoosesType(x.Types, e.Type)
}

func ends(x store.Expectation, e store.Event) bool {
	return (x.ThenSourceID == "" || x.ThenSourceID == e.SourceID) && filter.ChoosesType(x.ThenTypes, e.Type)
}

// counts reports whether a later event may settle an earlier one. A test event never settles a real one.
func counts(later, earlier story.Entry) bool { return !later.Test || earlier.Test }

// followerOf returns the event of a story that meets the expectation which the event with this seq started.
//
// A payment is often made before its order, so the story's first start is also met by an earlier event. Later
// starts are not: last month's payment does not pay this month's invoice.
func followerOf(x store.Expectation, seq int64, entries []story.Entry) (follower story.Entry, ok bool) {
	at := slices.IndexFunc(entries, func(e story.Entry) bool { return e.Seq == seq })
	if at < 0 {
		return follower, false
	}
	if start := entries[at]; isBornPaid(start) && slices.ContainsFunc(x.ThenTypes, awaitsPayment) {
		return start, true
	}
	// Events of one second may be in either order.
	startedBefore := slices.ContainsFunc(entries[:at], func(e story.Entry) bool {
		return starts(x, e.Event) && e.At.Before(entries[at].At)
	})
	for i, e := range entries {
		if i != at && ends(x, e.Event) && counts(e, entries[at]) &&
			(i > at || !startedBefore) && (!ok || e.Seq < follower.Seq) {
			follower, ok = e, true
		}
	}
	return follower, ok
}

// isBornPaid reports an order that was paid by the time that its shop first told of it.
func isBornPaid(e story.Entry) bool {
	return e.Facts.Step.Word == wording.Paid && e.Facts.OwnsOrder() && !wording.SoundsLikePayment(e.Type)
}

func awaitsPayment(pattern string) bool {
	return !strings.HasPrefix(pattern, "!") && wording.SoundsLikePayment(pattern)
}

// remedies has, for the step of a problem, the steps that put it right.
var remedies = map[string][]string{
	wording.PaymentFailed: {wording.Authorised, wording.Paid},
	wording.RefundFailed:  {wording.Refunded},
	wording.Disputed:      {wording.DisputeWon, wording.DisputeClosed},
}

// closes reports a step that ends whatever was wrong with an incident, an alert or an issue.
func closes(step wording.Step) bool {
	return step.Word == "resolved" || step.Word == "solved" || step.Word == "over"
}

func isRemedy(step wording.Step) bool {
	for _, words := range remedies {
		if slices.Contains(words, step.Word) {
			return true
		}
	}
	return closes(step)
}

// remedyOf returns the first event of a story that happened after a problem and puts it right.
func remedyOf(seq int64, entries []story.Entry) (story.Entry, bool) {
	at := slices.IndexFunc(entries, func(e story.Entry) bool { return e.Seq == seq })
	if at < 0 {
		return story.Entry{}, false
	}
	problem := entries[at]
	remedy := remedies[problem.Facts.Step.Word]
	earlier := reportsOf(remedy, entries[:at])
	for _, e := range entries[at+1:] {
		step := e.Facts.Step
		mends := slices.Contains(remedy, step.Word) && !repeats(e, earlier)
		over := closes(step) && e.SourceID == problem.SourceID && problem.Facts.Step.Of != wording.KindOrder
		if (mends || over) && counts(e, problem) {
			return e, true
		}
	}
	return story.Entry{}, false
}

// report is a source's word that a step was taken: for the payment, refund or dispute with an id, or with "" for any.
type report struct{ sourceID, word, id string }

// idsOf returns the ids of the payments, refunds or disputes that an event's step is about.
func idsOf(e story.Entry) (ids []string) {
	for _, r := range e.Facts.References {
		if r.Kind == ledger.Nouns[wording.MoneyKind(e.Facts.Step.Word)] {
			ids = append(ids, r.Value)
		}
	}
	return ids
}

func reportsOf(words []string, entries []story.Entry) map[report]bool {
	reports := map[report]bool{}
	for _, e := range entries {
		if word := e.Facts.Step.Word; slices.Contains(words, word) {
			for _, id := range append(idsOf(e), "") {
				reports[report{e.SourceID, word, id}] = true
			}
		}
	}
	return reports
}

// repeats reports whether an event only says again what its source has said, as each update of a paid order does.
func repeats(e story.Entry, earlier map[report]bool) bool {
	ids, word := idsOf(e), e.Facts.Step.Word
	if len(ids) == 0 {
		return earlier[report{e.SourceID, word, ""}]
	}
	return slices.ContainsFunc(ids, func(id string) bool { return earlier[report{e.SourceID, word, id}] })
}

// earlierReports returns the events, stored before a problem, in which its source told of the same failure.
// A refund fails once. A payment can be tried again, and a dispute can come back, so those must be of one moment.
func earlierReports(seq int64, entries []story.Entry) (seqs []int64) {
	at := slices.IndexFunc(entries, func(e story.Entry) bool { return e.Seq == seq })
	if at < 0 {
		return nil
	}
	problem := entries[at]
	word, ids := problem.Facts.Step.Word, idsOf(problem)
	for _, e := range entries {
		isSame := e.Seq < seq && e.SourceID == problem.SourceID && e.Test == problem.Test && e.Facts.Step.Word == word &&
			(word == wording.RefundFailed || e.At.Sub(problem.At).Abs() <= time.Minute)
		if isSame && slices.ContainsFunc(idsOf(e), func(id string) bool { return slices.Contains(ids, id) }) {
			seqs = append(seqs, e.Seq)
		}
	}
	return seqs
}
