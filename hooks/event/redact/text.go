// Package redact is the one definition of a secret, and of personal data. Whatever
// shows, indexes or sends on the content of a payload goes through it. It does no I/O.
//
// A secret is known by the key above it ([IsSecretKey]), by its shape or the words
// before it ([HideSecrets]), or by its place in a document ([Doc]). Personal data
// is kept only from the model ([MaskText]).
package redact

import (
	"strings"

	"onceover/hooks/event/payload"
)

// Hidden is shown in place of a secret.
const Hidden = "(hidden)"

// SafeLine is [payload.Line] for text that viewers see: secrets inside it are [Hidden].
func SafeLine(text string, maxRunes int) string {
	// Reading past the cut recognises a secret that starts just before it.
	const lookAhead, maxRead = 256, 64 << 10
	// Folding and cutting would remove the line breaks and endings that mark some secrets.
	if len(text) > maxRunes+lookAhead || strings.Contains(text, "\n") {
		text = HideSecrets(payload.ClipWords(text, maxRead))
	}
	// Folding also drops invisible characters, which can split a secret.
	return payload.Line(HideSecrets(payload.Line(text, maxRunes+lookAhead)), maxRunes)
}

// HideSecrets hides what a text itself shows to be a secret: private keys, keys with a
// well-known prefix, the private parts of links, and values after a name such as
// "password". Give it the whole text, since a secret can span lines. It takes linear
// time, and allocates nothing for ordinary text.
func HideSecrets(text string) string {
	s := textScanner{text: text}
	s.scan()
	return s.result()
}

// holdsSecret reports whether [HideSecrets] would change a text, and copies none of it.
func holdsSecret(text string) bool {
	s := textScanner{text: text, dry: true}
	s.scan()
	return s.copied > 0
}

func (s *textScanner) scan() {
	text := s.text
	for at := 0; at < len(text) && (!s.dry || s.copied == 0); {
		if !wordByte[text[at]] {
			at = max(at+1, s.mark(at))
		} else if end := wordByte.span(text, at); end-at < 16 && !startsSecret[text[at]] {
			at = end
		} else {
			at = max(end, s.word(at, end))
		}
	}
}

// textScanner reads a text once, from left to right.
type textScanner struct {
	text string
	// out is text[:copied] with its secrets hidden.
	out    []byte
	copied int
	dry    bool // it writes nothing, and stops at the first secret

	inLink bool
	query  int  // where the query or fragment of the current link starts, or 0
	named  bool // the last name was a secret's, as in name="password" value="…"
}

// mark reads the space or punctuation at an offset. Like the methods that it calls,
// it returns where to go on, or 0 for the next byte.
func (s *textScanner) mark(at int) (next int) {
	text := s.text
	c := text[at]
	switch c {
	case ' ', '\t', '\r', '\n', '"', '<':
		s.inLink, s.query = false, 0
		if c == '<' {
			return s.element(at)
		}
	case '?', '#':
		if s.inLink && s.query == 0 {
			s.query = at + 1
		}
	case ':':
		if strings.HasPrefix(text[at:], "://") {
			return s.link(at + len("://"))
		}
		return s.assignment(at)
	case '=':
		return s.assignment(at)
	case '-':
		return s.privateKey(at)
	// A word starts after an escape such as \n or %3D.
	case '\\':
		if at+1 < len(text) && strings.IndexByte("nrt", text[at+1]) >= 0 {
			s.inLink, s.query = false, 0
			return at + 2
		}
	case '%':
		if at+2 < len(text) && (text[at+1] == '2' || text[at+1] == '3') && alphanumeric[text[at+2]] {
			return at + 3
		}
	}
	return 0
}

// hide replaces text[from:to], less any part that is hidden already, and returns to.
func (s *textScanner) hide(from, to int) int {
	from = max(from, s.copied)
	if s.dry && from < to && s.text[from:to] != Hidden {
		s.copied = to
	} else if !s.dry && from < to {
		s.out = append(append(s.out, s.text[s.copied:from]...), Hidden...)
		s.copied = to
	}
	return to
}

func (s *textScanner) result() string {
	if s.copied == 0 {
		return s.text
	}
	return string(append(s.out, s.text[s.copied:]...))
}
