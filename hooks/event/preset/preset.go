// Package preset knows how each kind of sender signs, identifies and batches
// its events, and which wording they get. It does no I/O.
//
// A sender is one file, sender_NAME.go, that registers a [Preset], and one file
// of made-up requests, examples/NAME.http. The tests and the manual's table
// follow from those two.
package preset

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

// Group is the heading under which a preset is offered.
type Group string

// The groups. [Groups] has their order.
const (
	General     Group = "Any sender"
	Payments    Group = "Payments and billing"
	Commerce    Group = "Shops"
	Development Group = "Code and hosting"
	Operations  Group = "Cloud and monitoring"
	Email       Group = "E-mail"
	Messaging   Group = "Messages and calls"
	Work        Group = "Customers and work"
)

// Groups returns every group, in the order in which to offer them.
func Groups() []Group {
	return []Group{General, Payments, Commerce, Development, Operations, Email, Messaging, Work}
}

// Preset declares one kind of sender. Presets are shared: treat them as read-only.
type Preset struct {
	Name, Title string
	Group       Group
	// About says in a few words what its events are about.
	About string
	// Aliases are other names that it is found by, such as services that use its scheme.
	Aliases []string
	// MayBeOpen is true when a source can do without a secret.
	MayBeOpen bool
	// SecretLabel is the sender's own name for the secret.
	SecretLabel string
	// Asks lists what a source needs besides its secret.
	Asks []Ask
	// Setup holds the steps to take on the sender's side.
	Setup []string
	// Redelivery says how to get the events that were missed during an outage.
	Redelivery string

	// oracle names the sender's own library or published example that the check is tested against.
	oracle string
	// unconfirmed holds a sentence for each fact that the sender's own documents do not settle.
	unconfirmed []string

	// methods carry events, as POST does.
	methods []string
	// probes are the methods with which a sender sees that the URL exists. They get an empty 200.
	probes     []string
	handshakes []handshake
	offer      keyOffer

	check scheme
	// copies are further signatures that the sender adds. They are never checked, and are renewed with the check's own.
	copies []scheme
	// checkSecret replaces the scheme's own test of a secret.
	checkSecret func(string) error

	// batch is the path of an array of events, or [wholeBody]. Any other body is one event.
	batch string
	// read replaces [Preset.readEvents] where a path cannot find the events.
	read func(*Preset, Request, Options) (Result, *Refusal)

	// id holds the parts of an event's id. With a part missing, the event gets a
	// hash and [FlagNoID]. With no parts, the id is a hash of the type and content.
	id []field
	// idNote describes, for the manual, an id that refine or read makes.
	idNote string
	// eventType holds the parts of the type. Those present are joined by dots; without the first there is none.
	eventType []field
	time      field
	// test marks an event as a test when any of them holds.
	test []condition
	// attempt counts the deliveries of one event, and stands at firstAttempt on the first.
	attempt      field
	firstAttempt int
	// retryFields are the paths that change between deliveries of one event. A hash leaves them out.
	retryFields []string
	// refine, when set, corrects what the fields above found. If it leaves the id empty, the event gets a
	// hash, as described for id.
	refine func(item, *inbound.Event)
	// fitProbe makes the test fit what the source's latest body says about its app.
	fitProbe func(r *Request, latest []byte)

	// dedupe is the default of [Options.Dedupe]. With dedupeWhen, it is only for the requests where that holds.
	dedupe     string
	dedupeWhen condition
	// alwaysNew, when set, looks at a request's events. If it returns true, they are never duplicates, unless
	// the source sets its own Dedupe.
	alwaysNew func([]inbound.Event) bool
	// answer replaces the usual JSON. With answerWhen, it is only for the requests where that holds.
	answer     *Reply
	answerWhen condition
	// questions are the requests whose sender uses what the app answers.
	questions []*Question
	// bareRefusal means that a request which fails its check gets an answer with no body.
	bareRefusal bool

	// secretKeys are keys whose values are secrets although their names do not say so.
	secretKeys []string
	// secretKeysOf holds further ones, for events of one type.
	secretKeysOf map[string][]string

	// fromRules builds the declaration of a preset whose sources state their own rules.
	fromRules func(Preset, Options) *Preset

	// proofHeader is the signature's header, if its name does not show that it holds one. The pages could not
	// know to hide it, so its value is never stored. register derives it from check.
	proofHeader string

	wording.Wording
}

// presets is filled before main starts, and never changes afterwards.
var presets []*Preset

func register(p Preset) {
	at, taken := slices.BinarySearchFunc(presets, p.Name, func(other *Preset, name string) int {
		return strings.Compare(other.Name, name)
	})
	if taken {
		panic("preset: two presets are named " + p.Name)
	}
	s, ok := p.check.(signature)
	if ok && !s.isPublic() && s.in[0].in == headerPart && !payload.IsSignature(s.in[0].name) {
		p.proofHeader = s.in[0].name
	}
	presets = slices.Insert(presets, at, &p)
}

// All returns every preset in the order in which to offer them: the default, then by group and name.
func All() []*Preset {
	rank := func(p *Preset) int {
		if p == Default() {
			return -1
		}
		return slices.Index(Groups(), p.Group)
	}
	return slices.SortedStableFunc(slices.Values(presets), func(a, b *Preset) int { return cmp.Compare(rank(a), rank(b)) })
}

// Find returns the preset with exactly this name.
func Find(name string) (*Preset, bool) {
	for _, p := range presets {
		if p.Name == name {
			return p, true
		}
	}
	return nil, false
}

// Default returns the preset of the source behind /webhook.
func Default() *Preset {
	p, _ := Find("generic")
	return p
}

// HasRules reports whether a source states its own id, check and answer, in its [Options].
func (p *Preset) HasRules() bool { return p.fromRules != nil }

// With returns the declaration that applies to a source with these options: p itself, unless it has rules.
func (p *Preset) With(o Options) *Preset {
	if p.HasRules() {
		return p.fromRules(*p, o)
	}
	return p
}

// Settings are what a source adds to its preset.
type Settings struct {
	// Secrets holds the current secret, then the previous one during a rotation,
	// already trimmed. An empty one matches nothing.
	Secrets []string
	Options Options
	// Fetcher is needed by a preset that [Preset.CallsOut]. Without one it answers 503.
	Fetcher Fetcher
	// SettingUp is true within [SetUpTime] of the source's last change, for a preset that [Preset.TakesKey].
	SettingUp bool
	// Verified is true for a held request that passed the check when it came, perhaps with a secret that is gone.
	Verified bool
}

func (s Settings) hasSecret() bool {
	return slices.ContainsFunc(s.Secrets, func(secret string) bool { return secret != "" })
}

// CheckSecret says in plain words why a secret cannot work. An empty secret is
// no error: such a source is open or refuses everything.
func (p *Preset) CheckSecret(secret string) error {
	switch {
	case secret == "":
		return nil
	case p.checkSecret != nil:
		return p.checkSecret(secret)
	}
	if keyed, ok := p.check.(keyedScheme); ok {
		return keyed.checkSecret(secret)
	}
	return checkOneLine(secret)
}

func checkOneLine(secret string) error {
	if strings.ContainsFunc(secret, unicode.IsControl) {
		return errors.New("the secret has a line break or another control character inside; copy it again")
	}
	return nil
}

// IsOpen reports whether requests are accepted with no check at all.
func (p *Preset) IsOpen(s Settings) bool {
	wantsCheck := p.HasRules() && s.Options.Check != ""
	return p.MayBeOpen && !wantsCheck && !s.hasSecret()
}

// RetryFields returns the paths that change between deliveries of one event, for [redact.Diff] to ignore.
func (p *Preset) RetryFields() []string {
	return slices.Clone(p.retryFields)
}

// SecretKeys returns the keys whose values are secrets in this source's events, beyond those that [redact] knows.
func (p *Preset) SecretKeys(o Options) []string {
	return slices.Concat(p.secretKeys, o.SecretKeys)
}

// SecretKeysOf is [Preset.SecretKeys] with those that hold a secret only in events of this type.
func (p *Preset) SecretKeysOf(eventType string, o Options) []string {
	return slices.Concat(p.secretKeys, o.SecretKeys, p.secretKeysOf[eventType])
}
