package wording

import (
	"path"
	"slices"
	"strings"

	"onceover/hooks/event/payload"
)

// byItsWords stands among a sender's problems for any type that [soundsWrong].
const byItsWords = ""

// IsProblem reports whether an event says that something went wrong, such as a failed payment.
func (w *Wording) IsProblem(eventType string, doc payload.Doc) bool {
	key := eventType
	if w.ProblemsNeedBody() {
		subject, _ := w.subject(payload.Index(doc.Get("")))
		key = w.lineKey(eventType, subject)
	}
	return slices.ContainsFunc(w.problems, func(pattern string) bool {
		if pattern == byItsWords {
			return soundsWrong(eventType)
		}
		return fits(pattern, eventType) || fits(pattern, key)
	})
}

// ProblemsNeedBody is false when [Wording.IsProblem] looks only at the type.
func (w *Wording) ProblemsNeedBody() bool { return w.lineKey != nil && len(w.problems) > 0 }

// Problems describes what [Wording.IsProblem] looks for, for an admin.
func (w *Wording) Problems() []string {
	if slices.Contains(w.problems, byItsWords) {
		return []string{"types with a word such as failed, error, declined, dispute or chargeback"}
	}
	return slices.Clone(w.problems)
}

func fits(pattern, name string) bool {
	// path.Match would stop a * at a slash.
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return ok
}

// soundsWrong judges an unknown sender's type by its last telling word: "payment.failed"
// and "dispute.created" are problems, and "dispute.won" and "error.resolved" are not.
func soundsWrong(eventType string) bool {
	for _, word := range slices.Backward(strings.Fields(words(eventType))) {
		switch word {
		case "failed", "failure", "fail", "failing", "error", "errored", "declined",
			"denied", "rejected", "bounce", "bounced", "undelivered",
			"dispute", "disputed", "disputes", "chargeback", "chargebacks", "fraud", "overdue", "crash", "crashed", "timeout":
			return true
		case "resolved", "won", "closed", "cleared", "recovered", "fixed", "succeeded",
			"success", "passed", "reversed", "updated", "deleted":
			return false
		}
	}
	return false
}

// SoundsLikePayment reports whether a type, or a pattern of types, names a payment that went through.
func SoundsLikePayment(eventType string) bool {
	typeWords := strings.Fields(words(eventType))
	has := func(list ...string) bool {
		return slices.ContainsFunc(typeWords, func(word string) bool { return slices.Contains(list, singular(word)) })
	}
	return has("paid", "payment", "charge", "capture", "transaction", "authorisation", "session") &&
		!has("refund", "refunded", "payout") && !soundsWrong(eventType)
}
