package kind

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"onceover/hooks/event/redact"
	"onceover/hooks/store"
)

const (
	// keptReply is how many characters of a reply are stored.
	keptReply = 200
	// shortestToken is the length from which a piece of a URL is taken for a secret.
	shortestToken = 8
)

// Outcome is what a try means for what was sent.
type Outcome int

// The outcomes.
const (
	Retry Outcome = iota
	Delivered
	Gone // the destination wants nothing more
)

// Result is what came of one try. Nothing in it gives away the URL or a secret.
type Result struct {
	Outcome    Outcome
	RetryAfter time.Duration // the wait that the destination asked for
	// Unavailable marks a failure that any other event would have met too.
	Unavailable bool
	Took        time.Duration
	// Redirect is the status of a failure that may have come after the app did its work, or 0.
	Redirect int

	Status int    // 0 when no HTTP answer came
	Text   string // a sentence of ours
	Reply  string // the start of the destination's body, on one line
	Err    error  // nil if it was delivered; otherwise the cause, as a part of a sentence

	// Whole is the answer to a live request. It alone may hold secrets.
	Whole store.AppAnswer
}

// Answer returns the result as it is stored.
func (r Result) Answer() store.Answer {
	return store.Answer{Delivered: r.Outcome == Delivered, Status: r.Status, Text: r.Text, Reply: r.Reply}
}

// Values of Unsendable.what.
const (
	notMade   = "The request could not be made."
	notSigned = "The request could not be signed."
)

// Unsendable is why an event's request cannot be made. No retry helps until the destination is changed.
type Unsendable struct {
	what  string // a sentence of ours
	cause error  // may quote the event
}

func (u Unsendable) Error() string { return u.what + " " + u.cause.Error() }

func (u Unsendable) Unwrap() error { return u.cause }

// ErrDeadLetter gives up a forward on which the worker has failed twice.
var ErrDeadLetter = Unsendable{"Not sent.",
	errors.New("both times that this request was being prepared, Onceover died or failed")}

// NotTried is the answer for a try that a fault of ours or of the host prevented.
func NotTried(to store.Destination, err error) store.Answer {
	return Unsendable{"Not sent: Onceover could not read the event or prepare its request.", err}.Answer(to)
}

// Answer keeps the cause apart from our sentence, so that erasing the event can remove it.
func (u Unsendable) Answer(to store.Destination) store.Answer {
	return store.Answer{Text: u.what, Reply: redact.SafeLine(withoutSecrets(to, u.cause.Error()), keptReply)}
}

// withoutSecrets takes the destination's secrets out of a text. An error page often
// quotes the path that it was asked for, and a Slack URL's path is its key.
func withoutSecrets(to store.Destination, text string, more ...string) string {
	if text == "" {
		return ""
	}
	secrets := append([]string{to.Secret}, more...)
	for _, value := range to.Headers {
		for word := range strings.FieldsSeq(value) {
			if len(word) >= shortestToken {
				secrets = append(secrets, word)
			}
		}
	}
	if u, err := url.Parse(to.URL); err == nil {
		password, _ := u.User.Password()
		query, _ := url.QueryUnescape(u.RawQuery) // a query that cannot be unescaped is still covered as it is
		if user := u.User.Username(); u.User != nil {
			secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
			if len(user) >= shortestToken {
				secrets = append(secrets, user)
			}
		}
		secrets = append(secrets, password, u.RequestURI(), u.EscapedPath(), u.Path, u.RawQuery)
		separates := func(r rune) bool { return strings.ContainsRune("/?&=", r) }
		for piece := range strings.FieldsFuncSeq(u.RequestURI()+"/"+u.Path+"/"+query, separates) {
			if len(piece) >= shortestToken {
				secrets = append(secrets, piece)
			}
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if len(secret) > 1 {
			text = strings.ReplaceAll(text, secret, "…")
		}
	}
	return text
}
