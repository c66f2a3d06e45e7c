package views

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"onceover/hooks/diagnose"
	"onceover/hooks/store"
)

const (
	// slowAnswer is close to the patience of the least patient sender, Slack's 3 s.
	slowAnswer = 2500 * time.Millisecond
	// longestRetry is past every known sender's schedule.
	longestRetry = 4 * 24 * time.Hour
)

// whyRepeated says how often an event arrived, and the likeliest reason that
// recorded facts give. A guess says "probably".
func whyRepeated(event store.Event, deliveries []store.Delivery, outages []store.Outage) (count, reason string) {
	if event.Duplicates == 0 {
		return "Received once, recorded once.", ""
	}
	count = fmt.Sprintf("Received %s, recorded once.", times(event.Duplicates+1))
	if event.Replays == event.Duplicates {
		return count, "An admin sent it again on purpose."
	}
	repeats := slices.DeleteFunc(slices.Clone(deliveries[1:]), func(d store.Delivery) bool { return d.ReplayedBy != "" })
	reasons := []string{"The details of its deliveries are no longer kept."}
	if len(repeats) > 0 {
		reasons[0] = senderReason(deliveries[0], repeats, outages)
	}
	if event.Replays > 0 {
		reasons = append(reasons, fmt.Sprintf("An admin also sent it again %s.", times(event.Replays)))
	}
	if event.Differing > 0 {
		reasons = append(reasons, fmt.Sprintf("Its content differed %s; the first version is the one recorded.", times(event.Differing)))
	}
	return count, strings.Join(reasons, " ")
}

// senderReason tries the rules in order: what we saw, what the sender said, then guesses.
func senderReason(first store.Delivery, repeats []store.Delivery, outages []store.Outage) string {
	next := repeats[0]
	gap := next.ReceivedAt.Sub(first.ReceivedAt)
	later := span(gap) + " later"
	justStarted := func(o store.Outage) bool {
		return !o.To.After(first.ReceivedAt) && first.ReceivedAt.Sub(o.To) < diagnose.NearOutage
	}
	thenStopped := func(o store.Outage) bool {
		return o.To.After(first.ReceivedAt) && !o.To.After(next.ReceivedAt) && o.From.Sub(first.ReceivedAt) < diagnose.NearOutage
	}
	switch {
	case first.ReplayedBy != "":
		return "An admin sent it first, from the replay form. The sender's own copy came " + later + "."
	case first.HungUp:
		return "The sender hung up before our first answer and tried again " + later + "."
	case first.AnswerTook >= slowAnswer:
		return "Our first answer took " + span(first.AnswerTook) + ", so the sender probably gave up waiting. It tried again " + later + "."
	case slices.ContainsFunc(outages, thenStopped):
		return "The inbox went down just after the first delivery, so our answer was probably lost. The sender tried again " + later + "."
	case next.Retry != "":
		return "The sender tried again " + later + " and marked that delivery “" + next.Retry + "”, so our first answer probably did not reach it in time."
	case next.Differs:
		return "The sender used the same id for other content " + later + ", so that was probably an update or a separate event, not a retry."
	case gap < time.Second:
		return "The copies arrived at almost the same moment, so the sender probably sent it more than once, or has more than one webhook pointing here."
	case slices.ContainsFunc(outages, justStarted):
		return "The inbox had only just started, so the sender probably gave up while it was waking. It tried again " + later + "."
	case gap > longestRetry:
		return "It came again " + later + ". Senders do not retry for that long, so someone probably resent it by hand."
	case len(repeats) > 1 && repeats[1].ReceivedAt.Sub(next.ReceivedAt) > gap*3/2:
		return "We answered at once, but the sender tried again " + later + " and then after a longer wait, as retry schedules do. Our answers were probably lost on the way."
	}
	return "We answered at once, so our answer was probably lost on the way. The sender tried again " + later + "."
}
