// Package preset knows how each kind of sender signs, identifies and batches
// its events, and which wording they get. It does no I/O.
package preset

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"onceover/hooks/payload"
	"onceover/hooks/wording"
)

// Preset is one kind of sender. Presets are shared: treat them as read-only.
type Preset struct {
	Name, Title string
	// MayBeOpen is true when a source can do without a secret.
	MayBeOpen bool
	// SecretLabel is the sender's own name for the secret.
	SecretLabel string
	// Setup holds the steps to take on the sender's side.
	Setup []string
	// Redelivery says how to get the events that were missed during an outage.
	Redelivery string

	// methods are those accepted besides POST.
	methods []string
	// handshake answers the set-up requests that a sender does not sign. For any other it returns nil, nil.
	handshake func(Request, Settings) (*Reply, *Refusal)
	// verify checks the raw request against one secret, which is never empty.
	verify func(r Request, o Options, secret string) *Refusal
	// read finds the events of a verified request.
	read func(*Preset, Request, Options) (Result, *Refusal)

	checkSecret  func(string) error
	checkOptions func(Options) error

	// retryFields are the top-level keys that change between deliveries of one event.
	retryFields []string

	wording.Wording
}

var presets = []*Preset{
	generic(), stripe(), github(), shopify(), gitlab(), slack(), paddle(), standardWebhooks(), twilio(),
	sendgrid(), hubspot(), woocommerce(), bitbucket(), meta(), cloudEvents(), custom(),
}

// All returns every preset, in the order in which to offer them.
func All() []*Preset {
	return slices.Clone(presets)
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

// Options are a source's choices beyond its secret. VerifyToken is for meta and
// the rest are for custom; a preset ignores those that are not its own.
type Options struct {
	// IDHeaders and IDPaths together make the id. With neither, it is a hash of the type and body.
	IDHeaders []string `json:"id_headers,omitempty"`
	IDPaths   []string `json:"id_paths,omitempty"`

	TypePath   string `json:"type_path,omitempty"`
	TypeHeader string `json:"type_header,omitempty"`
	// BatchPath leads to an array of events, and is "." when the body is that array.
	// The other paths then start at each item.
	BatchPath string `json:"batch_path,omitempty"`

	// Check is "token", "hmac" or "". With "", a source that has a secret still asks for it as a token.
	Check string `json:"check,omitempty"`
	// Header carries the token or signature. A token without one is a bearer token or ?token=.
	Header string `json:"header,omitempty"`
	// Algorithm is "sha256" (the default), "sha1" or "sha512".
	Algorithm string `json:"algorithm,omitempty"`
	// Encoding is "hex" (the default), "base64" or "base64url".
	Encoding string `json:"encoding,omitempty"`
	// Prefix comes before the token or signature, such as "sha256=".
	Prefix string `json:"prefix,omitempty"`

	// VerifyToken is what Meta presents in its handshake.
	VerifyToken string `json:"verify_token,omitempty"`
}

// Settings are what a source adds to its preset.
type Settings struct {
	// Secrets holds the current secret, then the previous one during a rotation,
	// already trimmed. An empty one matches nothing.
	Secrets []string
	Options Options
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
	return checkOneLine(secret)
}

func checkOneLine(secret string) error {
	if strings.ContainsFunc(secret, unicode.IsControl) {
		return errors.New("the secret has a line break or another control character inside; copy it again")
	}
	return nil
}

// CheckOptions says in plain words why the options cannot work.
func (p *Preset) CheckOptions(o Options) error {
	for _, choice := range []struct {
		name, value string
		allowed     []string
	}{
		{"check", o.Check, []string{"token", "hmac"}},
		{"algorithm", o.Algorithm, []string{"sha256", "sha1", "sha512"}},
		{"encoding", o.Encoding, []string{"hex", "base64", "base64url"}},
	} {
		if choice.value != "" && !slices.Contains(choice.allowed, choice.value) {
			return fmt.Errorf("the %s %q is unknown; use one of %s", choice.name, payload.Line(choice.value, 40), strings.Join(choice.allowed, ", "))
		}
	}
	if p.checkOptions != nil {
		return p.checkOptions(o)
	}
	return nil
}

// IsOpen reports whether requests are accepted with no check at all.
func (p *Preset) IsOpen(s Settings) bool {
	wantsCheck := p.Name == "custom" && s.Options.Check != ""
	return p.MayBeOpen && !wantsCheck && !s.hasSecret()
}

// RetryFields returns the top-level keys that change between deliveries of one
// event, for [redact.Diff] to ignore.
func (p *Preset) RetryFields() []string {
	return slices.Clone(p.retryFields)
}
