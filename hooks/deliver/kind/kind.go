// Package kind holds the kinds of destination, one in each file: standard.go, original.go, slack.go and so on. A kind
// checks its settings, composes a request, sends it, and says whether it was delivered, is to be retried, or found
// the destination gone. Forwards, tests, alerts and the digest all leave through a [Sender].
//
// To add a kind, copy the nearest file. The rules, the pages and the alerts find it by [All].
package kind

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// Icon names the picture that the pages show for a kind.
type Icon string

// The values of Kind.Icon.
const (
	IconCode Icon = "code"
	IconChat Icon = "chat"
	IconMail Icon = "mail"
)

// Kind is one value of a destination's format.
type Kind struct {
	Name  string // as it is stored
	order int    // its place in lists

	Label   string // says what the destination gets
	Service string // names a chat kind among the channels for alerts
	Icon    Icon
	// The form shows these under the format, the URL and the secret. It asks for a secret only if there is a hint.
	Hint, URLHint, SecretHint string
	// ExampleURL stands in for a missing one in a preview. Empty means an https URL.
	ExampleURL string

	// Gap is the least time between two requests that the service takes for long.
	Gap time.Duration
	// AsSender means that it stands in for the sender of one source: it signs in that sender's scheme, and the
	// items of a batch share a request.
	AsSender bool
	// OwnMessage means that it sends the standard message, which jq may reshape and the receiver verifies.
	OwnMessage bool
	// ByMail means that it needs the mail server, and that its URL is a list of addresses and no secret.
	ByMail bool
	// TextOnly means that other programs take this format and read only its text, so an alert repeats its link there.
	TextOnly bool

	// check normalises the settings that are particular to the kind, or returns a [record.Invalid].
	check func(*store.Destination) error
	// A kind has either compose, which reads the events' bodies, or write, which is given a message for people.
	compose func(context.Context, *Sender, *Request, []store.Outgoing) error
	write   func(chat.Message) Post
	send    func(context.Context, *Sender, *Request) Result
}

// kinds is complete once the package is initialised.
var kinds []*Kind

func register(k Kind) *Kind {
	kinds = append(kinds, &k)
	slices.SortFunc(kinds, func(a, b *Kind) int { return cmp.Compare(a.order, b.order) })
	return &k
}

// All returns the kinds in the order in which they are offered. The first is the default.
func All() []*Kind { return slices.Clone(kinds) }

// Chats returns the kinds that take messages for people, and so alerts and the digest.
func Chats() []*Kind { return slices.DeleteFunc(All(), func(k *Kind) bool { return !k.IsChat() }) }

// Find returns the kind with this name, or nil.
func Find(name string) *Kind {
	if i := slices.IndexFunc(kinds, func(k *Kind) bool { return k.Name == name }); i >= 0 {
		return kinds[i]
	}
	return nil
}

// Of returns the kind of a saved format, or the default for an empty one.
func Of(format string) *Kind { return cmp.Or(Find(format), kinds[0]) }

// Names lists several kinds for an error, as in "slack, teams or email".
func Names(list []*Kind) string {
	names := make([]string, len(list))
	for i, k := range list {
		names[i] = k.Name
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// IsChat reports whether the kind gets a message for people, and needs no event's body.
func (k *Kind) IsChat() bool { return k.write != nil }

// Check normalises the settings that depend on the kind. Its error is a [record.Invalid].
func (k *Kind) Check(d *store.Destination) error {
	if err := k.check(d); err != nil {
		return err
	}
	if d.Body != "" && !k.OwnMessage {
		return record.Invalid("body", "Only the standard format can be reshaped. Choose it, or leave the reshaping empty.")
	}
	return nil
}

// Write returns a chat kind's form of a message, cut to the service's limits.
func (k *Kind) Write(m chat.Message) Post { return k.write(m.Cleaned()) }
