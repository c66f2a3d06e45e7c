package preset

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Options are a source's choices beyond its secret. A preset ignores those that are not its own.
type Options struct {
	// For every preset.

	// Dedupe is how long a repeat counts as a duplicate: "" for the preset's
	// rule, "off" for never, or a duration such as "10m".
	Dedupe string `json:"dedupe,omitempty"`
	// SecretKeys are further keys whose values are hidden as secrets, at any depth.
	SecretKeys []string `json:"secret_keys,omitempty"`
	// ReferenceKeys are further keys that say what an event is about: see [wording.NamedKeys].
	ReferenceKeys []string `json:"reference_keys,omitempty"`
	// Shop names the shop that the source serves. Sources of different shops never share an order's number.
	Shop string `json:"shop,omitempty"`
	// Username is the name that Basic authentication must give with the secret as
	// its password. Empty allows any. With one, a token is also sent on that way.
	Username string `json:"username,omitempty"`
	// Tolerance is how far a signed time may be from our clock: a duration, "off", or "" for the preset's own.
	Tolerance string `json:"tolerance,omitempty"`

	// CatchUp is for the senders whose API lists their events.
	CatchUp CatchUp `json:"catch_up,omitzero"`

	// For the presets that ask for them: see [Preset.Asks].

	// VerifyToken is what Meta presents in its handshake.
	VerifyToken string `json:"verify_token,omitempty"`

	// The rest are for custom.

	// IDHeaders and IDPaths together make the id. With neither, it is a hash of the type and body.
	IDHeaders []string `json:"id_headers,omitempty"`
	IDPaths   []string `json:"id_paths,omitempty"`
	// HashIgnore holds the paths that change on a retry. The hash leaves them
	// out, and they do not make a duplicate count as having other content.
	HashIgnore []string `json:"hash_ignore,omitempty"`

	TypePath   string `json:"type_path,omitempty"`
	TypeHeader string `json:"type_header,omitempty"`
	// BatchPath leads to an array of events, and is "." when the body is that array.
	// The paths of the id and type then start at each item.
	BatchPath string `json:"batch_path,omitempty"`
	// Methods carry events besides POST: any of GET, PUT, PATCH and DELETE. With no body, the query is the payload.
	Methods []string `json:"methods,omitempty"`

	// Check is "token", "basic", "hmac", "ed25519" or "". With "", a source that
	// has a secret still asks for it as a token. With "ed25519" the secret is the public key.
	Check string `json:"check,omitempty"`
	// Header carries the token or signature. A token without one is a bearer token or ?token=.
	Header string `json:"header,omitempty"`
	// SignaturePath is where the body carries the token or signature, in place of Header.
	SignaturePath string `json:"signature_path,omitempty"`
	// Algorithm is the HMAC's: "sha256" (the default), "sha1" or "sha512".
	Algorithm string `json:"algorithm,omitempty"`
	// Encoding is the signature's: "hex" (the default), "base64" or "base64url".
	Encoding string `json:"encoding,omitempty"`
	// KeyEncoding is how the secret is written: "text" (the default), "hex" or
	// "base64". An Ed25519 key is hex or base64, whichever fits.
	KeyEncoding string `json:"key_encoding,omitempty"`
	// Prefix comes before the token or each signature, such as "sha256=".
	Prefix string `json:"prefix,omitempty"`
	// Separator stands between the entries of a header that lists several, such as "," or " ". Any one may match.
	Separator string `json:"separator,omitempty"`
	// SignedText is what the signature covers, and "{body}" by default. Between
	// plain text it can have {body}, {time}, {method}, {url}, {path},
	// {header:NAME}, {query:NAME}, {field:PATH}, {form:NAME}, and {form} for all
	// of a form's names and values in order.
	SignedText string `json:"signed_text,omitempty"`

	// The time of signing is in TimeHeader, at TimePath in the body, or in the
	// entry of the signature's header that starts with TimePrefix, such as "t=".
	TimeHeader string `json:"time_header,omitempty"`
	TimePath   string `json:"time_path,omitempty"`
	TimePrefix string `json:"time_prefix,omitempty"`
	// TimeFormat is "seconds" (the default), "milliseconds" or "rfc3339".
	TimeFormat string `json:"time_format,omitempty"`

	// ChallengeQuery and ChallengePath name the query parameter or the body's
	// field that a sender wants back before it delivers. It needs no secret.
	ChallengeQuery string `json:"challenge_query,omitempty"`
	ChallengePath  string `json:"challenge_path,omitempty"`
	// ChallengeKey sends the challenge back under this key of a JSON object. Empty sends it as plain text.
	ChallengeKey string `json:"challenge_key,omitempty"`

	// These replace the usual JSON answer: a status from 200 to 299, a content
	// type (plain text by default; JSON or XML, never HTML), and a fixed body.
	AnswerStatus int    `json:"answer_status,omitempty"`
	AnswerType   string `json:"answer_type,omitempty"`
	AnswerBody   string `json:"answer_body,omitempty"`
}

// OptionError is why a source's options cannot work.
type OptionError struct {
	// Option is the JSON name of the option to change.
	Option  string
	Message string
}

func (e *OptionError) Error() string { return e.Message }

func badOption(option, format string, args ...any) error {
	return &OptionError{option, fmt.Sprintf(format, args...)}
}

// Ask is an option that a preset needs besides the secret.
type Ask struct {
	// Option is its JSON name.
	Option      string
	Label, Hint string
	// MadeUp is true when Onceover chooses the value, and the admin gives it to the sender.
	MadeUp bool
	// In returns its place among a source's options.
	In func(*Options) *string
}

// Complete fills in the options that Onceover makes up.
func (p *Preset) Complete(o Options) Options {
	for _, ask := range p.Asks {
		if value := ask.In(&o); ask.MadeUp && *value == "" {
			*value = rand.Text()
		}
	}
	return o
}

// Forever is the window of a source whose repeats are always duplicates. It overflows when added to a time.
const Forever time.Duration = math.MaxInt64

const off = "off"

// Window returns how long a repeat counts as a duplicate: [Forever], a duration,
// or 0 when every request is a new event. A preset's default can depend on the
// request, so store by [Result.Window]; this one is for describing a source.
func (p *Preset) Window(o Options) time.Duration {
	if p.dedupeWhen.isSet() {
		return windowOf(o.Dedupe)
	}
	return windowOf(cmp.Or(o.Dedupe, p.dedupe))
}

func windowOf(dedupe string) time.Duration {
	switch dedupe {
	case "":
		return Forever
	case off:
		return 0
	}
	window, _ := time.ParseDuration(dedupe) // CheckOptions refuses what does not parse.
	return window
}

// ChangesIDs reports whether a known event would get another id under other options.
func (o Options) ChangesIDs(after Options) bool {
	sameRule := slices.EqualFunc(o.IDHeaders, after.IDHeaders, strings.EqualFold) &&
		slices.Equal(o.IDPaths, after.IDPaths) && o.BatchPath == after.BatchPath
	// With no rule the id is a hash, which also covers the type.
	hashed := len(after.IDHeaders)+len(after.IDPaths) == 0
	sameHash := slices.Equal(o.HashIgnore, after.HashIgnore) &&
		o.TypePath == after.TypePath && strings.EqualFold(o.TypeHeader, after.TypeHeader)
	return !sameRule || hashed && !sameHash
}
