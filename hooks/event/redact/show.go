package redact

import (
	"strings"

	"onceover/hooks/event/payload"
)

// Show is [payload.Body.Show] for viewers: secrets are replaced by [Hidden].
func Show(body payload.Body, maxBytes int) (text string, cut bool) {
	if body.Readable {
		shortened := len(body.Doc.JSON()) > MaxWhole
		body.Doc = Doc(Keys(Shorten(body.Doc, body.SecretKeys), body.SecretKeys))
		text, cut = body.Show(maxBytes)
		return text, cut || shortened
	}
	// Reading past the cut recognises a secret that starts just before it.
	text, more := payload.Clip(Text(body.Text(), maxBytes+1024), maxBytes)
	return text, more || len(body.Text()) > maxBytes+1024
}

// ShowAll is [Show] for admins, with the secrets.
func ShowAll(body payload.Body, maxBytes int) (text string, cut bool) {
	if len(body.Doc.JSON()) <= MaxWhole {
		return body.Show(maxBytes)
	}
	s := shortener{smallRoom: smallRoom, forAdmin: true}
	s.value(rawOf(body.Doc), largeRoom, 0)
	body.Doc = payload.FromValidJSON(s.out)
	text, _ = body.Show(maxBytes)
	return text, true
}

// Text returns the first maxBytes of a body that has no fields, with its secrets hidden.
func Text(body []byte, maxBytes int) string {
	text := payload.ClipWords(string(body[:min(len(body), maxBytes+1)]), maxBytes)
	// Between the letters of UTF-16 are NULs, which a reader does not see.
	return HideSecrets(strings.ReplaceAll(text, "\x00", ""))
}

// HasSecret reports whether a body's exact bytes must be kept from viewers: they
// hold a secret, or are binary and so cannot be checked.
func HasSecret(body payload.Body) bool {
	if inspect(rawOf(body.Doc), body.SecretKeys).copied > 0 {
		return true
	}
	switch body.Format {
	case payload.Multipart, payload.Parts, payload.XML: // Files and comments are not in the document.
	default:
		if body.Readable {
			return false
		}
	}
	if text := string(body.Text()); strings.Contains(text, "\x00") || holdsSecret(text) {
		return true
	}
	for _, content := range body.Contents() {
		if FileHasSecret(content) {
			return true
		}
	}
	return false
}

// FileHasSecret is [HasSecret] for a file of a multipart body.
func FileHasSecret(content []byte) bool { return HasSecret(payload.ReadBody(content, "")) }
