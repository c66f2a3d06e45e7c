package preset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"onceover/hooks/event/payload"
)

// Match is a preset, and the options under which a request passes its check.
type Match struct {
	Preset  *Preset
	Options Options
}

// recogniseBytes bounds the hashing that one call of [Recognise] does.
const recogniseBytes = 256 << 20

// Recognise returns the presets under which a request verifies with this secret,
// and then custom with the options that do, if it finds any. The request's age
// does not count. It tries many schemes, so it is for an admin's request and not for intake.
func Recognise(r Request, secret string) (matches []Match) {
	secret = strings.TrimSpace(secret)
	if secret == "" {
		return nil
	}
	tries := min(recogniseBytes/(len(r.Body)+1), 20_000)
	passes := func(s scheme) bool {
		tries--
		if tries < 0 {
			return false
		}
		refusal := s.verify(r, Options{}, secret)
		return refusal == nil || refusal.Kind == KindTimestamp
	}
	var custom *Preset
	for _, p := range All() {
		switch {
		case p.HasRules():
			custom = p
		case !p.CallsOut() && carries(r, p.check) && passes(p.check):
			matches = append(matches, Match{Preset: p})
		}
	}
	for o := range (guesser{r, secret}).options {
		check := customScheme(o)
		if s, ok := check.(explained); ok {
			check = s.signature
		}
		if custom.CheckOptions(o) == nil && passes(check) {
			return append(matches, Match{custom, o})
		}
		if tries < 0 {
			break
		}
	}
	return matches
}

// guesser proposes the options of custom that a request's headers make likely.
type guesser struct {
	r      Request
	secret string
}

func (g guesser) options(yield func(Options) bool) {
	names := slices.Sorted(maps.Keys(g.r.Header))
	names = names[:min(len(names), 100)]
	check := "token"
	if strings.HasPrefix(strings.ToLower(g.r.Header.Get("Authorization")), "basic ") {
		check = "basic"
	}
	if !yield(Options{Check: check}) {
		return
	}
	for _, name := range names {
		value := g.r.Header.Get(name)
		prefix, ok := strings.CutSuffix(value, g.secret)
		if ok && !yield(Options{Check: "token", Header: name, Prefix: prefix}) {
			return
		}
		for _, separator := range []string{"", ",", ";", " "} {
			if !strings.Contains(value, separator) {
				continue
			}
			for _, o := range spellings(Options{Header: name, Separator: separator}, value, g.secret) {
				if !g.texts(o, names, yield) {
					return
				}
			}
		}
	}
}

// texts yields o with each usual signed text, and each time that the request has.
func (g guesser) texts(o Options, names []string, yield func(Options) bool) bool {
	for _, o.SignedText = range []string{"", "{url}{body}", "{body}{url}", "{url}{form}"} {
		if !yield(o) {
			return false
		}
	}
	var timed []Options
	add := func(o Options, text string) {
		for _, o.TimeFormat = range []string{"", inMilliseconds, inRFC3339} {
			t, ok := parseTime(o.TimeFormat, text)
			if ok && t.Year() > 2000 && t.Before(time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)) {
				timed = append(timed, o)
			}
		}
	}
	for _, name := range names {
		inOwn := o
		inOwn.TimeHeader = name
		add(inOwn, g.r.Header.Get(name))
	}
	for _, entry := range entriesOf(g.r.Header.Get(o.Header), o.Separator) {
		if key, text, ok := strings.Cut(entry, "="); ok {
			listed := o
			listed.TimePrefix = key + "="
			add(listed, text)
		}
	}
	for _, o := range timed {
		for _, o.SignedText = range []string{
			"{time}.{body}", "{time}:{body}", "{time}{body}", "{body}{time}", "v0:{time}:{body}", "{method}{url}{body}{time}",
		} {
			if !yield(o) {
				return false
			}
		}
	}
	return true
}

func entriesOf(value, separator string) (entries []string) {
	if len(value) > 1024 {
		return nil
	}
	if separator == "" {
		return []string{value}
	}
	for entry := range strings.SplitSeq(value, separator) {
		entries = append(entries, strings.Trim(entry, " \t,"))
	}
	return entries
}

// spellings returns o with each prefix, encoding, algorithm and key encoding that
// a header's value could have. A signature's length gives its algorithm away.
func spellings(o Options, value, secret string) (all []Options) {
	algorithms := map[int]string{20: hmacSHA1, 32: "", 64: hmacSHA512}
	for _, entry := range entriesOf(value, o.Separator) {
		start := strings.LastIndexAny(strings.TrimRight(entry, "="), "=:, ") + 1
		o.Prefix = entry[:start]
		for _, o.Encoding = range []string{"", asBase64, asBase64URL} {
			signature, err := decode(o.Encoding, entry[start:])
			algorithm, known := algorithms[len(signature)]
			if err != nil || !known {
				continue
			}
			o.Check, o.Algorithm = "hmac", algorithm
			for _, o.KeyEncoding = range []string{"", asHex, asBase64} {
				if _, err := decode(o.KeyEncoding, secret); o.KeyEncoding == "" || err == nil {
					all = append(all, o)
				}
			}
			if algorithm == hmacSHA512 {
				o.Check, o.Algorithm, o.KeyEncoding = ed25519Key, "", ""
				all = append(all, o)
			}
			break // base64 without + or / reads the same both ways
		}
	}
	return all
}

// Strangers can ask for an explanation, so its work is kept to a few milliseconds.
const (
	maxExplainedBytes = 256 << 10
	maxExplainTries   = 8
)

// explained is a custom source's signature. When it fails, it tries other algorithms and encodings, so
// that the refusal can say that the secret is right and name the rule to change.
type explained struct{ signature }

func (s explained) verify(r Request, o Options, secret string) *Refusal {
	refusal := s.signature.verify(r, o, secret)
	if refusal == nil || refusal.Kind != KindSignature || len(r.Body) > maxExplainedBytes {
		return refusal
	}
	others := spellings(o, s.in.text(r.fields(s.in)), secret)
	for _, other := range others[:min(len(others), maxExplainTries)] {
		changes := changedRules(o, other)
		if changes == "" {
			continue
		}
		if again := customSignature(other).verify(r, other, secret); again == nil || again.Kind == KindTimestamp {
			return badSignature("the secret is right, but this source's rules do not fit the signature in %s; set %s", s.in[0].name, changes)
		}
	}
	return refusal
}

func changedRules(from, to Options) string {
	var changes []string
	for _, rule := range [...]struct{ name, from, to, usual string }{
		{"check", from.Check, to.Check, ""}, {"algorithm", from.Algorithm, to.Algorithm, hmacSHA256},
		{"encoding", from.Encoding, to.Encoding, asHex},
		{"key encoding", from.KeyEncoding, to.KeyEncoding, asText}, {"prefix", from.Prefix, to.Prefix, ""},
	} {
		if value := cmp.Or(rule.to, rule.usual); value != cmp.Or(rule.from, rule.usual) {
			changes = append(changes, fmt.Sprintf("the %s to %q", rule.name, payload.Line(value, 40)))
		}
	}
	return strings.Join(changes, " and ")
}
