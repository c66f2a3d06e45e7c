package chat

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// Joiner is invisible, and breaks up what a service would read as markup.
	Joiner = "\u2060"

	// In bytes. With these, a title and a link leave room for text in every service.
	maxTitle = 200
	maxLink  = 500
)

// Cleaned returns the message as the services take it: valid UTF-8, a title of
// one line, a link that is safe in a header, and the mark of a test in its text.
func (m Message) Cleaned() Message {
	m.Title = Cut(oneLine(printable(m.Title)), maxTitle)
	m.Text = printable(m.Text)
	if m.Test {
		m.Text = "[test] " + m.Text
	}
	if strings.TrimSpace(m.Text) == "" {
		m.Text = "(no text)" // the services refuse an empty message
	}
	link, err := url.Parse(m.Link)
	m.Link = ""
	if err == nil && link.Host != "" && len(link.String()) <= maxLink {
		m.Link = link.String()
	}
	return m
}

// printable drops control characters, and the overrides that show text backwards.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r) || r == '\u202d' || r == '\u202e':
			return -1
		}
		return r
	}, text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Cut returns at most limit bytes, so also at most that many characters however they are counted.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := limit - len("…")
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

var (
	atSign = regexp.MustCompile(`[\pL\pN]?@[\pL\pN_.-]*`)
	// Mattermost reads no mention in an e-mail address.
	address = regexp.MustCompile(`^[\pL\pN]@[\pL\pN][\pL\pN-]*\.[\pL\pN]`)
	// Discord, which also takes Slack's format, finds its two words anywhere.
	broadcast = regexp.MustCompile(`(?i)@(everyone|here|(channel|all)\b)`)
)

// WithoutMentions breaks up every @name, and leaves e-mail addresses whole.
func WithoutMentions(text string) string {
	return atSign.ReplaceAllStringFunc(text, func(word string) string {
		if strings.HasSuffix(word, "@") || address.MatchString(word) && !broadcast.MatchString(word) {
			return word
		}
		return strings.Replace(word, "@", "@"+Joiner, 1)
	})
}

// WithoutEncodedWords keeps a header's reader from decoding a part of it as RFC 2047.
func WithoutEncodedWords(text string) string { return strings.ReplaceAll(text, "=?", "="+Joiner+"?") }
