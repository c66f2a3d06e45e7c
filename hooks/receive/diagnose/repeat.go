package diagnose

import (
	"slices"
	"strings"
	"time"

	"onceover/hooks/store"
)

const (
	// NearOutage is how close an outage must be to a first delivery to explain its repeat.
	NearOutage = 15 * time.Second
	// slowAnswer is close to the patience of the least patient sender, Slack's 3 s.
	slowAnswer = 2500 * time.Millisecond
	// longestRetry is past every known sender's schedule.
	longestRetry = 4 * 24 * time.Hour
)

// Cause is the likeliest reason why an event came more than once.
type Cause int

// The causes. Those from SlowAnswer on are guesses.
const (
	NotRepeated   Cause = iota
	OnlyReplays         // every duplicate was an admin's
	DetailsGone         // the sender's deliveries are no longer kept
	ReplayedFirst       // an admin's copy came before the sender's
	WasRefused          // a delivery was refused, and stored later from the held requests
	HungUp              // the sender left before the first answer
	SlowAnswer          // the first answer took too long
	WentDown            // the inbox stopped just after the first delivery
	MarkedRetry         // the sender called the repeat a retry
	ReusedID            // the repeat had other content
	SameBody            // only the body identifies the event, and the sender may use one body for several
	SentAtOnce          // the copies came within a second
	JustStarted         // the inbox had only just started
	ResentByHand        // the repeat came later than any sender retries
	RetrySchedule       // the gaps grew
	AnswerLost          // nothing else explains it
)

// Repeat explains an event's duplicates.
type Repeat struct {
	Cause Cause
	// First is the first delivery and Next the sender's first repeat. Both are zero up to DetailsGone.
	First, Next store.Delivery
}

// WhyRepeated judges from an event's deliveries, oldest first, and the outages near the
// first. bodySize is 0 once the body is gone.
func WhyRepeated(event store.Event, bodySize int, deliveries []store.Delivery, outages []store.Outage) Repeat {
	switch {
	case event.Duplicates == 0:
		return Repeat{Cause: NotRepeated}
	case event.Replays == event.Duplicates:
		return Repeat{Cause: OnlyReplays}
	}
	repeats := slices.DeleteFunc(slices.Clone(deliveries[min(1, len(deliveries)):]), func(d store.Delivery) bool {
		return d.ReplayedBy != ""
	})
	if len(repeats) == 0 {
		return Repeat{Cause: DetailsGone}
	}
	return Repeat{senderCause(deliveries[0], repeats, outages, knownByBody(event, bodySize)), deliveries[0], repeats[0]}
}

// knownByBody reports whether an event's id is a hash of its body, or is all
// that the body says, as in id=tr_1. Either way a retry and a new event look alike.
func knownByBody(event store.Event, bodySize int) bool {
	id := store.SenderID(event.EventID)
	return strings.HasPrefix(id, "sha256:") || bodySize > 0 && bodySize <= len(id)+len(`{"id": ""}`)
}

// AnsweredSlowly reports whether a sender may have given up waiting for a delivery's answer.
func AnsweredSlowly(d store.Delivery) bool { return d.AnswerTook >= slowAnswer }

// senderCause tries the rules in order: what we saw, what the sender said, then guesses.
func senderCause(first store.Delivery, repeats []store.Delivery, outages []store.Outage, knownByBody bool) Cause {
	next := repeats[0]
	gap := next.ReceivedAt.Sub(first.ReceivedAt)
	justStarted := func(o store.Outage) bool {
		return !o.To.After(first.ReceivedAt) && first.ReceivedAt.Sub(o.To) < NearOutage
	}
	thenStopped := func(o store.Outage) bool {
		return o.To.After(first.ReceivedAt) && !o.To.After(next.ReceivedAt) && o.From.Sub(first.ReceivedAt) < NearOutage
	}
	switch {
	case first.ReplayedBy != "":
		return ReplayedFirst
	case first.Held || next.Held:
		return WasRefused
	case first.HungUp:
		return HungUp
	case AnsweredSlowly(first):
		return SlowAnswer
	case slices.ContainsFunc(outages, thenStopped):
		return WentDown
	case next.Retry != "":
		return MarkedRetry
	case next.Differs:
		return ReusedID
	case knownByBody:
		return SameBody
	case gap < time.Second:
		return SentAtOnce
	case slices.ContainsFunc(outages, justStarted):
		return JustStarted
	case gap > longestRetry:
		return ResentByHand
	case len(repeats) > 1 && repeats[1].ReceivedAt.Sub(next.ReceivedAt) > gap*3/2:
		return RetrySchedule
	}
	return AnswerLost
}
