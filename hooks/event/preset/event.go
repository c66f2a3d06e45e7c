package preset

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
)

const (
	maxBatch     = 10_000
	maxIDBytes   = 512
	maxTypeRunes = 120
	hashPrefix   = "sha256:"
)

// The flags of an [Event] that was kept although something is wrong with it.
const (
	FlagNoID       = "no_id"
	FlagUnreadable = "unreadable"
	// FlagNoBatch means that the source's batch path led to no array, so the whole request is one event.
	FlagNoBatch = "no_batch"
)

// describe fills in what every preset derives in the same way from a readable body.
func (p *Preset) describe(e *inbound.Event, doc payload.Doc, body payload.Object) {
	e.Type = redact.SafeLine(e.Type, maxTypeRunes)
	e.Fingerprint = fingerprint(doc, p.retryFields)
	if keys := p.SecretKeysOf(e.Type, Options{}); len(keys) > 0 {
		body = payload.Index(redact.Keys(redact.Shorten(doc, keys), keys).Get(""))
	}
	line, origin := p.Describe(e.Type, body)
	e.Summary = line
	e.Worded = origin == wording.Worded
}

// isCleanText reports whether id can be stored as it is. U+FFFD counts as
// damage: different invalid bytes all decode to it, and would become one id.
func isCleanText(id string) bool {
	return !strings.ContainsRune(id, utf8.RuneError) && !strings.ContainsRune(id, 0)
}

// hashID stands in for an id. It covers the type and the body, so identical events merge.
func hashID(eventType string, body []byte) string {
	hash := sha256.New()
	hash.Write([]byte(eventType + "\x00"))
	hash.Write(body)
	return hashPrefix + hex.EncodeToString(hash.Sum(nil))
}

// storableID hashes an id that is too long or not text, so that its retries still match.
func storableID(id string) string {
	if len(id) > maxIDBytes || !isCleanText(id) {
		return hashID("", []byte(id))
	}
	return strings.Clone(id)
}

var idEscaper = strings.NewReplacer(`\`, `\\`, `|`, `\|`)

// joinID makes one id of several parts, such that different parts never give the
// same id. With a part missing there is no id: the rest may name only the object.
func joinID(parts ...string) string {
	escaped := make([]string, len(parts))
	for i, part := range parts {
		if part == "" {
			return ""
		}
		escaped[i] = idEscaper.Replace(part)
	}
	return strings.Join(escaped, "|")
}

// idText returns a string or number for use in an id. A string with damaged
// text is taken as it was written, since decoding could make two of them equal.
func idText(value gjson.Result) string {
	if text := payload.Scalar(value); isCleanText(text) {
		return text
	}
	return value.Raw
}
