package preset

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
)

// maxPublicKeyTries bounds the work that a stranger can ask for: each try may hash the whole body.
const maxPublicKeyTries = 4

// signature is the scheme of nearly every sender that signs. With only in set,
// it is a hex HMAC-SHA256 of the body, keyed with the secret's text.
type signature struct {
	// in carries the signature. Each of its places and each repeat of a header is tried.
	in     field
	prefix string
	// separator stands between the entries of a header that lists several.
	separator string
	// each is the path of an array whose items are signed one by one. All other paths then start at the item.
	each string

	text                signedText
	algorithm, encoding string
	// key is how the secret is encoded. keyOf, when set, changes the secret first.
	key   string
	keyOf func(secret string) string

	// id is what {id} stands for.
	id field
	// The time of signing is in time, or in the entry of the signature's header that starts with timePrefix.
	time       field
	timePrefix string
	timeFormat string
	// tolerance is [usualTolerance] unless set. It must cover the last retry, unless the sender signs each afresh.
	tolerance time.Duration
}

func (s signature) carriers() field { return s.in }

func (s signature) verify(r Request, o Options, secret string) *Refusal {
	if path := s.each; path != "" {
		one := s
		one.each = ""
		return verifyEach(r, path, func(item Request) *Refusal { return one.verify(item, o, secret) })
	}
	it := r.fields(s.in)
	given, timestamp, refusal := s.entries(it)
	if refusal != nil {
		return refusal
	}
	id := s.id.text(it)
	if id == "" && len(s.id) > 0 {
		return missingProof(s.id)
	}
	// A time that only the signed body holds is read once that body is known to be the sender's.
	if len(s.time) > 0 && s.text.has("{time}") {
		timestamp = s.time.text(r.fields(s.time))
		if timestamp == "" {
			return missingProof(s.time)
		}
	}
	passes, err := s.verifier(secret, func(w io.Writer) { cmp.Or(s.text, "{body}").write(w, r, id, timestamp) })
	if err != nil {
		return badSignature("this source's secret cannot be used: %v", err)
	}
	if s.isPublic() {
		given = given[:min(len(given), maxPublicKeyTries)]
	}
	for _, text := range given {
		if signature, err := decode(s.encoding, text); err != nil || !passes(signature) {
			continue
		}
		if len(s.time) == 0 && s.timePrefix == "" {
			return nil
		}
		if timestamp == "" {
			timestamp = s.time.text(r.fields(s.time))
		}
		return checkAge(timestamp, s.timeFormat, o.tolerance(s.tolerance), r.Now)
	}
	if s.text.has("{url}") {
		return wrongURLSignature(s.in[0].name, r)
	}
	return wrongSignature(s.in[0].name)
}

// entries returns the signatures that a request offers, without their prefix, and the time listed with them.
func (s signature) entries(it item) (given []string, timestamp string, refusal *Refusal) {
	found := false
	take := func(entry string) {
		if text, ok := strings.CutPrefix(entry, s.timePrefix); ok && s.timePrefix != "" {
			timestamp = text
		} else if text, ok := strings.CutPrefix(entry, s.prefix); ok {
			given = append(given, text)
		}
	}
	for _, at := range s.in {
		values := it.header[at.key]
		if at.in != headerPart {
			values = []string{payload.Scalar(at.value(it))}
		}
		for _, value := range values {
			found = found || value != ""
			if s.separator == "" {
				take(value)
				continue
			}
			for entry := range strings.SplitSeq(value, s.separator) {
				take(strings.Trim(entry, " \t,"))
			}
		}
	}
	switch {
	case len(s.in) == 0:
		refusal = badSignature("this source's rules do not say which header carries the signature; edit them")
	case !found:
		refusal = missingProof(s.in)
	case s.timePrefix != "" && (timestamp == "" || len(given) == 0):
		refusal = badSignature("the %s lacks its %s or %s part; check that this source's preset fits the sender", s.in[0], s.timePrefix, s.prefix)
	case len(given) == 0 && s.separator == "":
		refusal = badSignature("the %s does not start with %q; check that this source's preset and options fit the sender", s.in[0], s.prefix)
	}
	return given, timestamp, refusal
}

func (s signature) sign(r *Request, o Options, secret string) error {
	if path := s.each; path != "" {
		s.each = ""
		return signEach(r, path, func(item *Request) error { return s.sign(item, o, secret) })
	}
	if _, err := s.compute(secret, func(io.Writer) {}); err != nil {
		return err // before anything is changed
	}
	if s.text.has("{url}") || s.text.has("{path}") || s.text.has("{query:") {
		r.removeDroppedParameters()
	}
	for _, placeholder := range s.text.pieces {
		if name, ok := strings.CutPrefix(placeholder, "header:"); ok && r.Header.Get(name) == inbound.Dropped {
			r.Header.Del(name)
		}
	}
	id := s.id.text(r.fields(s.id))
	if id == "" || id == inbound.Dropped {
		id = cmp.Or(r.Header.Get(stableIDHeader), hashID("", r.Body)[len(hashPrefix):])
	}
	timestamp := formatTime(s.timeFormat, r.Now)
	if err := cmp.Or(r.set(s.id, id), r.set(s.time, timestamp)); err != nil {
		return err
	}
	signature, err := s.compute(secret, func(w io.Writer) { cmp.Or(s.text, "{body}").write(w, *r, id, timestamp) })
	if err != nil {
		return err
	}
	value := s.prefix + encode(s.encoding, signature)
	if s.timePrefix != "" {
		value = s.timePrefix + timestamp + s.separator + value
	}
	return r.set(s.in, value)
}

func (s signature) String() string {
	name := "HMAC-" + strings.ToUpper(cmp.Or(s.algorithm, hmacSHA256))
	switch s.algorithm {
	case ed25519Key:
		name = "Ed25519"
	case ecdsaKey:
		name = "ECDSA"
	}
	return fmt.Sprintf("%s in `%s`", name, s.in[0].name)
}

// String names a place in a refusal.
func (at place) String() string {
	switch at.in {
	case headerPart:
		return at.name + " header"
	case queryPart:
		return at.name + " parameter"
	}
	return at.name + " field"
}

func badSignature(format string, args ...any) *Refusal {
	return refuse(http.StatusUnauthorized, KindSignature, format, args...)
}

func missingProof(f field) *Refusal {
	return badSignature("the %s is missing; give the sender a secret to sign with, and check that this source's preset fits the sender", f[0])
}

func wrongSignature(name string) *Refusal {
	return badSignature("the signature in %s does not match; paste the sender's secret into this source again, and check that no proxy changes the body", name)
}

// wrongURLSignature shows the URL without its query, which may hold a token.
func wrongURLSignature(name string, r Request) *Refusal {
	return badSignature("the signature in %s does not match; check the secret, and that the sender calls exactly %s (set ONCEOVER_PUBLIC_URL if not)",
		name, payload.Line(r.URL.Scheme+"://"+r.URL.Host+r.URL.Path, 200))
}
