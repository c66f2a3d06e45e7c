package preset

import (
	"cmp"
	"crypto/sha1" // Some senders sign with HMAC-SHA1.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"onceover/hooks/payload"
	"onceover/hooks/redact"
	"onceover/hooks/wording"
)

const (
	maxIDParts = 8
	// wholeBody is the BatchPath of a body that is itself the array.
	wholeBody = "."
)

func custom() *Preset {
	return &Preset{
		Name: "custom", Title: "Another sender", MayBeOpen: true, SecretLabel: "Token or signing secret",
		Setup: []string{
			"Find in the sender's documentation what stays the same when it retries an event, and enter that header or path as the id. An order's or customer's id will not do.",
			"Choose the check that the sender supports, and paste its secret.",
			"Enter this URL in the sender's webhook settings and send a test event.",
		},
		Redelivery:   "Retries depend on the sender. If it can send events again, do so for that period; those that did arrive count as duplicates.",
		verify:       verifyCustom,
		read:         readCustom,
		checkOptions: checkCustomOptions,
		Wording:      wording.Usual(),
	}
}

func verifyCustom(r Request, o Options, secret string) *Refusal {
	if o.Check == "hmac" {
		signature := bodySignature{o.Header, o.Prefix, sha256.New, hex.DecodeString}
		switch o.Algorithm {
		case "sha1":
			signature.algorithm = sha1.New
		case "sha512":
			signature.algorithm = sha512.New
		}
		switch o.Encoding {
		case "base64":
			signature.decode = decodeBase64
		case "base64url":
			signature.decode = decodeBase64URL
		}
		return signature.verify(r, o, secret)
	}
	if o.Header == "" {
		return verifyBearer(r, "token", secret)
	}
	value := r.Header.Get(o.Header)
	if value == "" {
		return refuse(http.StatusUnauthorized, KindToken, "the %s header is missing; have the sender put the token there", o.Header)
	}
	if token, ok := strings.CutPrefix(value, o.Prefix); !ok || !sameToken(strings.TrimSpace(token), secret) {
		return wrongToken()
	}
	return nil
}

func readCustom(p *Preset, r Request, o Options) (Result, *Refusal) {
	doc, err := r.read()
	identify := customIdentifier(r.Header, o)
	if path := strings.TrimPrefix(o.BatchPath, wholeBody); o.BatchPath != "" && doc.Get(path).IsArray() {
		return p.batch(r, doc, doc.Items(path), identify)
	}
	return p.whole(r, doc, err, identify), nil
}

// customIdentifier reads the headers once and bounds them, since every item of a batch uses them.
func customIdentifier(header http.Header, o Options) identifier {
	headerType := payload.Line(header.Get(o.TypeHeader), maxTypeRunes)
	var headerParts []string
	for _, name := range o.IDHeaders {
		headerParts = append(headerParts, storableID(unquote(header.Get(name))))
	}
	return func(it item) Event {
		event := Event{Type: headerType, HappenedAt: it.body.Time(usualTimePaths), Test: isUsualTest(it.body)}
		if o.TypePath != "" {
			event.Type = cmp.Or(headerType, payload.Scalar(it.doc.Get(o.TypePath)))
		} else if o.TypeHeader == "" {
			event.Type = it.body.Text(usualTypePaths)
		}
		parts := slices.Clone(headerParts)
		for _, path := range o.IDPaths {
			if value := it.doc.Get(path); value.IsBool() {
				parts = append(parts, value.Raw)
			} else {
				parts = append(parts, idText(value))
			}
		}
		switch len(parts) {
		case 0:
			event.ID = hashID(event.Type, it.bytes)
		case 1:
			event.ID = parts[0]
		default:
			event.ID = joinID(parts...)
		}
		return event
	}
}

func checkCustomOptions(o Options) error {
	switch {
	case o.Check == "hmac" && o.Header == "":
		return errors.New("an HMAC check needs the name of the header that carries the signature")
	case len(o.IDHeaders)+len(o.IDPaths) > maxIDParts:
		return fmt.Errorf("an id can be made of at most %d headers and paths", maxIDParts)
	case o.BatchPath != "" && len(o.IDHeaders) > 0 && len(o.IDPaths) == 0:
		return errors.New("headers alone would give every item of a batch the same id; add a path to each item's own id")
	case slices.Contains(o.IDHeaders, "") || slices.Contains(o.IDPaths, ""):
		return errors.New("one of the id's headers or paths is empty; remove it")
	case redact.IsSecretKey(o.TypePath) || redact.IsSecretKey(o.TypeHeader):
		return errors.New("the type's header or path names a secret, and types are shown to viewers; choose another")
	case len(o.Prefix) > 100:
		return errors.New("the prefix is too long; it is the few characters before the signature, such as sha256=")
	}
	for _, name := range slices.Concat(o.IDHeaders, []string{o.TypeHeader, o.Header}) {
		if len(name) > 100 || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }) {
			return fmt.Errorf("%q is not a header's name; write it like X-Event-Id, with no colon or spaces", payload.Line(name, 40))
		}
	}
	for _, name := range slices.Concat(o.IDHeaders, []string{o.TypeHeader}) {
		isCheck := o.Header != "" && strings.EqualFold(name, o.Header)
		if isCheck || strings.EqualFold(name, "Authorization") || strings.EqualFold(name, "Cookie") {
			return fmt.Errorf("%s carries a credential, and ids and types are shown to viewers; choose another header", name)
		}
	}
	paths := slices.Concat(o.IDPaths, []string{o.TypePath})
	if o.BatchPath != wholeBody {
		paths = append(paths, o.BatchPath)
	}
	for _, path := range paths {
		if path != "" && !isPlainPath(path) {
			return fmt.Errorf(`%q is not a path; write keys with dots between, like data.items.0.id, and put \ before any of .*?#@!|$[]{} in a key`, payload.Line(path, 40))
		}
	}
	return nil
}

// isPlainPath rules out gjson's wildcards, queries and modifiers, whose cost and result are not bounded by the body.
func isPlainPath(path string) bool {
	keyLength := 0
	for i := 0; i < len(path); i++ {
		switch c := path[i]; {
		case c == '\\' && i+1 < len(path):
			i++
		case c == '.' && keyLength > 0:
			keyLength = -1
		case strings.IndexByte(`\.*?#@!|$[]{}`, c) >= 0:
			return false
		}
		keyLength++
	}
	return keyLength > 0 && len(path) <= 200
}
