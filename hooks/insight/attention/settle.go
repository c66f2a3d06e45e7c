package attention

import (
	"slices"

	"onceover/hooks/event/filter"
	"onceover/hooks/event/wording"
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
func followerOf(x store.Expectation, seq int64, s story.Story) (follower story.Entry, ok bool) {
	at := slices.IndexFunc(s.Entries, func(e story.Entry) bool { return e.Seq == seq })
	if at < 0 {
		return follower, false
	}
	// Events of one second may be in either order.
	startedBefore := slices.ContainsFunc(s.Entries[:at], func(e story.Entry) bool {
		return starts(x, e.Event) && e.At.Before(s.Entries[at].At)
	})
	for i, e := range s.Entries {
		if i != at && ends(x, e.Event) && counts(e, s.Entries[at]) &&
			(i > at || !startedBefore) && (!ok || e.Seq < follower.Seq) {
			follower, ok = e, true
		}
	}
	return follower, ok
}

// remedies has, for the step of a problem, the step that puts it right.
var remedies = map[string]string{wording.PaymentFailed: wording.Paid,
	wording.RefundFailed: wording.Refunded, wording.Disputed: wording.DisputeWon}

// closes reports a step that ends whatever was wrong with an incident, an alert or an issue.
func closes(step wording.Step) bool {
	return step.Word == "resolved" || step.Word == "solved" || step.Word == "over"
}

func isRemedy(step wording.Step) bool {
	return closes(step) || step.Word == wording.Paid || step.Word == wording.Refunded || step.Word == wording.DisputeWon
}

// remedyOf returns the first event of a story that happened after a problem and puts it right.
func remedyOf(seq int64, s story.Story) (story.Entry, bool) {
	at := slices.IndexFunc(s.Entries, func(e story.Entry) bool { return e.Seq == seq })
	if at < 0 {
		return story.Entry{}, false
	}
	problem := s.Entries[at]
	for _, e := range s.Entries[at+1:] {
		step := e.Facts.Step
		mends := step.Word != "" && step.Word == remedies[problem.Facts.Step.Word] && !repeats(e, s.Entries[:at])
		over := closes(step) && e.SourceID == problem.SourceID && problem.Facts.Step.Of != wording.KindOrder
		if (mends || over) && counts(e, problem) {
			return e, true
		}
	}
	return story.Entry{}, false
}

// repeats reports whether an event only says again what its source had said before, as each update of a paid order
// does.
func repeats(e story.Entry, before []story.Entry) bool {
	kind := map[string]string{wording.Paid: wording.KindPayment, wording.Refunded: wording.KindRefund,
		wording.DisputeWon: wording.KindDispute}[e.Facts.Step.Word]
	own := slices.DeleteFunc(slices.Clone(e.Facts.References), func(r wording.Reference) bool { return r.Kind != kind })
	isOwn := func(r wording.Reference) bool {
		return slices.ContainsFunc(own, func(o wording.Reference) bool { return o.Kind == r.Kind && o.Value == r.Value })
	}
	return slices.ContainsFunc(before, func(b story.Entry) bool {
		return b.SourceID == e.SourceID && b.Facts.Step.Word == e.Facts.Step.Word &&
			(len(own) == 0 || slices.ContainsFunc(b.Facts.References, isOwn))
	})
}
