package redact

import "strings"

// shape is a kind of secret that is known by how it starts.
type shape struct {
	prefix string
	// accepts is given up to lookPast bytes after the prefix.
	accepts func(rest string) bool
	// isLink keeps the prefix, and hides the rest of the link.
	isLink bool
}

// lookPast bounds the work on a text that is full of prefixes.
const lookPast = 64

// shapes is indexed by a prefix's first byte.
var shapes = func() (table [256][]shape) {
	add := func(accepts func(string) bool, isLink bool, prefixes string) {
		for prefix := range strings.FieldsSeq(prefixes) {
			table[prefix[0]] = append(table[prefix[0]], shape{prefix, accepts, isLink})
		}
	}
	add(isLong, false, `sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat-
		xoxa- xoxb- xoxc- xoxd- xoxe- xoxo- xoxp- xoxr- xoxs- xapp- shpat_ shpss_ shpca_ shppa_ pdl_ AIza`)
	// SKUs and variables' names start with these too.
	add(looksRandom, false, "sk- npm_ hf_ gsk_ SG.")
	add(isAWSKeyID, false, "AKIA ASIA")
	// Whoever has one of these links can post to a chat. JSON may escape their slashes.
	const chats = `hooks.slack.com/ discord.com/api/webhooks/ discordapp.com/api/webhooks/ discord.com/api/v10/webhooks/
		webhook.office.com/ api.telegram.org/bot `
	add(func(string) bool { return true }, true, chats+strings.ReplaceAll(chats, "/", `\/`))
	return table
}()

// startsSecret holds the first bytes of the words under 16 bytes that [textScanner.word] acts on.
var startsSecret = func() byteSet {
	set := setOf("ibBe") // is, bearer, Basic, eyJ
	for first := range shapes {
		set[first] = set[first] || len(shapes[first]) > 0
	}
	return set
}()

// word hides a secret that starts with the word text[at:end], or that the word announces.
func (s *textScanner) word(at, end int) (next int) {
	text, word := s.text, s.text[at:end]
	if len(word) < 2 {
		return 0
	}
	candidates := shapes[word[0]]
	for i := range candidates {
		shape := &candidates[i]
		if shape.prefix[1] != word[1] {
			continue
		}
		rest, ok := strings.CutPrefix(text[at:], shape.prefix)
		switch {
		case !ok || !shape.accepts(rest[:min(len(rest), lookPast)]):
		case shape.isLink:
			return s.hide(at+len(shape.prefix), linkByte.span(text, at))
		default:
			return s.hide(at, tokenEnd(text, at))
		}
	}
	switch {
	case word == "is":
		return s.statement(at)
	case word == "Basic" || len(word) == len("bearer") && strings.EqualFold(word, "bearer"):
		return s.credentials(end)
	case len(word) >= 16 && isClientSecret(word), strings.HasPrefix(word, "eyJ") && isJWT(text, at):
		return s.hide(at, tokenEnd(text, at))
	}
	return 0
}

// tokenEnd leaves out the full stop of a sentence.
func tokenEnd(text string, at int) int {
	return at + len(strings.TrimRight(text[at:tokenByte.span(text, at)], "."))
}

func isLong(rest string) bool { return tokenByte.span(rest, 0) >= 8 }

// looksRandom reports whether text starts with a token that people would not write as a name.
func looksRandom(text string) bool {
	text = text[:min(len(text), lookPast)]
	text = text[:nameByte.span(text, 0)]
	for at := 0; at < len(text); at++ {
		end := alphanumeric.span(text, at)
		if run := text[at:end]; len(run) >= 16 && strings.Trim(run, digits) != "" || len(run) >= 10 && isMixed(run) {
			return true
		}
		at = end
	}
	return false
}

// isMixed reports whether text has a digit, a small letter and a capital.
func isMixed(text string) bool {
	return strings.ContainsAny(text, digits) && strings.ContainsAny(text, lowerLetters) &&
		strings.ContainsAny(text, upperLetters)
}

func isAWSKeyID(rest string) bool {
	return alphanumeric.span(rest, 0) == 16 && !strings.ContainsAny(rest[:16], lowerLetters)
}

// isClientSecret knows Stripe's pi_…_secret_… and its like from a type such as webhook_secret_changed.
func isClientSecret(word string) bool {
	id, rest, found := strings.Cut(word, "_secret_")
	return found && (looksRandom(rest) || strings.HasPrefix(id, "pi_") || strings.HasPrefix(id, "seti_"))
}

func isJWT(text string, at int) bool {
	if at > 0 && text[at-1] == '-' && !strings.Contains(text[at:min(len(text), at+2*lookPast)], ".") {
		return false // or else a run of "eyJ-" would be read to its end for each
	}
	header := nameByte.span(text, at)
	if header-at < 8 || !strings.HasPrefix(text[header:], ".") {
		return false
	}
	return strings.HasPrefix(text[header:], ".eyJ") || strings.HasPrefix(text[nameByte.span(text, header+1):], ".")
}

// credentials hides the token after "Bearer" or "Basic", but not a plain word.
func (s *textScanner) credentials(at int) (next int) {
	from := blank.span(s.text, at)
	if from == at {
		return 0
	}
	token := s.text[from:tokenEnd(s.text, from)]
	if len(token) < 12 || len(token) < 24 && strings.Trim(token[1:], lowerLetters+"-") == "" {
		return 0
	}
	return s.hide(from, from+len(token))
}

// privateKey hides a PEM block to its last line or, if it has none, to the end of the text.
func (s *textScanner) privateKey(at int) (next int) {
	const dashes = "-----"
	rest, ok := strings.CutPrefix(s.text[at:], dashes+"BEGIN ")
	if !ok {
		return 0
	}
	if kind, _, _ := strings.Cut(rest[:min(len(rest), lookPast)], dashes); !strings.Contains(kind, "PRIVATE KEY") {
		return 0
	}
	_, rest, _ = strings.Cut(rest, dashes+"END ")
	_, rest, _ = strings.Cut(rest, dashes)
	return s.hide(at, len(s.text)-len(rest))
}

// link hides the login of the link whose host starts at an offset.
func (s *textScanner) link(at int) (next int) {
	s.inLink = true
	host := s.text[at:hostByte.span(s.text, at)]
	// A name alone, as in ssh://git@host, is no secret.
	if end := strings.LastIndexByte(host, '@'); end > 0 && (strings.Contains(host[:end], ":") || looksRandom(host[:end])) {
		return s.hide(at, at+end)
	}
	return at
}
