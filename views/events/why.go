package events

import (
	"fmt"
	"strings"

	"onceover/hooks/receive/diagnose"
	"onceover/hooks/store"
	"onceover/views"
)

// whyRepeated says how often an event arrived, and why. A guess says "probably".
func whyRepeated(event store.Event, repeat diagnose.Repeat) (count, reason string) {
	count = fmt.Sprintf("Received %s, recorded once.", views.Times(event.Duplicates+1))
	switch repeat.Cause {
	case diagnose.NotRepeated:
		return count, ""
	case diagnose.OnlyReplays:
		return count, "An admin sent it again on purpose."
	}
	reasons := []string{senderReason(repeat)}
	if event.Replays > 0 {
		reasons = append(reasons, fmt.Sprintf("An admin also sent it again %s.", views.Times(event.Replays)))
	}
	if event.Differing > 0 {
		reasons = append(reasons, fmt.Sprintf("Its content differed %s; the first version is the one recorded.", views.Times(event.Differing)))
	}
	return count, strings.Join(reasons, " ")
}

func senderReason(r diagnose.Repeat) string {
	later := views.Span(r.Next.ReceivedAt.Sub(r.First.ReceivedAt)) + " later"
	switch r.Cause {
	case diagnose.DetailsGone:
		return "The details of its deliveries are no longer kept."
	case diagnose.ReplayedFirst:
		return "An admin sent it first, from the replay form. The sender's own copy came " + later + "."
	case diagnose.WasRefused:
		return "This source refused it at first, and the sender tried again. The refused request was held, and passed when an admin checked it again."
	case diagnose.SameBody:
		return "The same body came again " + later + ", and nothing else tells this sender's events apart. That was either a retry or a new event that looks the same."
	case diagnose.HungUp:
		return "The sender hung up before our first answer and tried again " + later + "."
	case diagnose.SlowAnswer:
		return "Our first answer took " + views.Span(r.First.AnswerTook) +
			", so the sender probably gave up waiting. It tried again " + later + "."
	case diagnose.WentDown:
		return "The inbox went down just after the first delivery, so our answer was probably lost. The sender tried again " + later + "."
	case diagnose.MarkedRetry:
		return "The sender tried again " + later + " and marked that delivery “" + r.Next.Retry +
			"”, so our first answer probably did not reach it in time."
	case diagnose.ReusedID:
		return "The sender used the same id for other content " + later + ", so that was probably an update or a separate event, not a retry."
	case diagnose.SentAtOnce:
		return "The copies arrived at almost the same moment, so the sender probably sent it more than once, or has more than one webhook pointing here."
	case diagnose.JustStarted:
		return "The inbox had only just started, so the sender probably gave up while it was waking. It tried again " + later + "."
	case diagnose.ResentByHand:
		return "It came again " + later + ". Senders do not retry for that long, so someone probably resent it by hand."
	case diagnose.RetrySchedule:
		return "We answered at once, but the sender tried again " + later + " and then after a longer wait, as retry schedules do. Our answers were probably lost on the way."
	}
	return "We answered at once, so our answer was probably lost on the way. The sender tried again " + later + "."
}
