package catchup

import (
	"errors"
	"time"
)

// The kinds of trouble. They are stored.
const (
	KeyRefused = "key refused"
	// Misconfigured means that the source's options lead to no endpoint whose events can be listed.
	Misconfigured = "misconfigured"
	Disabled      = "disabled"
	Elsewhere     = "elsewhere"
	Unreachable   = "unreachable"
	Limited       = "rate limited"

	// These two are answers to one call, and mean different things for different calls.
	forbidden = "forbidden"
	declined  = "declined"
)

// Transient reports whether a kind of trouble passes by itself.
func Transient(kind string) bool { return kind == Unreachable || kind == Limited }

// trouble is an error on the sender's side. It is shown with the source, and is no failure of the job.
type trouble struct {
	kind, message string
	wait          time.Duration // with Limited
}

func (t *trouble) Error() string { return t.message }

var errUnreadable error = &trouble{kind: Unreachable, message: "The API's answer is not in the form that its sender documents."}

// TroubleOf returns the kind of an error that is the sender's or the settings', and whose text an admin can act on.
// For any other error it returns "".
func TroubleOf(err error) string {
	if t, ok := errors.AsType[*trouble](err); ok {
		return t.kind
	}
	return ""
}

// needed turns the refusal of a call that no check can do without into what the admin must mend.
func needed(err error, c *client) error {
	switch TroubleOf(err) {
	case forbidden:
		return &trouble{kind: KeyRefused, message: err.Error()}
	case declined:
		advice := " Check the API's URL."
		if c.sender.NeedsOwner {
			advice = " Check the name of the repository or organization, and that the key may read its webhooks."
		}
		return &trouble{kind: Misconfigured, message: err.Error() + advice}
	}
	return err
}
