package payload

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line makes text one valid UTF-8 line of at most maxRunes characters: control
// characters and spaces are folded, terminal colour codes and characters that
// override the text's direction are dropped, and a cut ends in "…". The result
// is always a copy, so it keeps no body in memory.
func Line(text string, maxRunes int) string {
	if maxRunes <= 0 {
		return ""
	}
	line := make([]byte, 0, 512)
	runes, spaced, codeEnd := 0, false, 0
	for i, r := range text {
		if r == '\x1b' {
			codeEnd = i + terminalCodeLength(text[i:])
		}
		switch {
		case i < codeEnd:
			continue
		case r > ' ' && r <= '~':
		case unicode.IsSpace(r) || unicode.IsControl(r):
			spaced = runes > 0
			continue
		case unicode.Is(unicode.Bidi_Control, r) || r == '\u200b' || r == '\ufeff':
			continue
		}
		if spaced {
			line = append(line, ' ')
			runes++
			spaced = false
		}
		line = utf8.AppendRune(line, r)
		runes++
		if runes > maxRunes {
			for ; runes >= maxRunes; runes-- {
				_, size := utf8.DecodeLastRune(line)
				line = line[:len(line)-size]
			}
			return strings.TrimSuffix(string(line), " ") + "…"
		}
	}
	return string(line)
}

// terminalCodeLength measures the code, such as ESC[1;32m, that starts text. With none it is 0.
func terminalCodeLength(text string) int {
	parameters, ok := strings.CutPrefix(text, "\x1b[")
	rest := strings.TrimLeft(parameters, "0123456789;:?")
	if !ok || rest == "" || rest[0] < '@' || rest[0] > '~' {
		return 0
	}
	return len(text) - len(rest) + 1
}

// Clip returns at most maxBytes of any bytes as valid text, and whether there was more.
func Clip(text string, maxBytes int) (clipped string, cut bool) {
	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "\uFFFD"), len(text) > maxBytes
}

// ClipWords bounds the work on a long text. It drops the word that the cut falls in,
// since half of an address or a key would no longer be recognised and masked.
func ClipWords(text string, size int) string {
	if len(text) <= size {
		return text
	}
	text = text[:size]
	if end := strings.LastIndexAny(text, " \n\t,<>&"); end > size/2 {
		text = text[:end]
	}
	return strings.ToValidUTF8(text, "") + "…"
}

// OnlyDigits returns the ASCII digits of a text, without what stands between them.
func OnlyDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

// IsDigits reports whether text is one or more ASCII digits.
func IsDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}
