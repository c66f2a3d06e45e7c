package wording

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

// markup needs a closing tag or a line break, so that "Jo <jo@example.com>" and "a < b" stay as they are.
var markup = regexp.MustCompile(`(?i)</[a-z][a-z0-9]*>|<br ?/?>|<!doctype html`)

// withoutHTML returns the text that a browser would show of the start of a value.
func withoutHTML(value string) string {
	const maxRead = 16 << 10
	if !strings.Contains(value, "<") || !markup.MatchString(value[:min(len(value), maxRead)]) {
		return value
	}
	var text strings.Builder
	// Secrets go first, since a tag may be what marks one.
	tokens := html.NewTokenizer(strings.NewReader(redact.HideSecrets(payload.ClipWords(value, maxRead))))
	for unseen := false; ; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return text.String()
		case html.TextToken:
			if !unseen {
				text.Write(tokens.Text())
			}
		default:
			name, _ := tokens.TagName()
			unseen = kind == html.StartTagToken && isOneOf(string(name), "script", "style")
			if !isOneOf(string(name), "a", "b", "i", "u", "em", "strong", "span", "code") {
				text.WriteByte(' ')
			}
		}
	}
}
