package redact

import (
	"bytes"
	"strings"

	"onceover/hooks/payload"
)

// Show is [payload.Body.Show] for viewers: secrets are replaced by [Hidden].
func Show(body payload.Body, maxBytes int) (text string, cut bool) {
	if body.Readable {
		body.Doc = Doc(body.Doc)
		return body.Show(maxBytes)
	}
	// Reading past the cut recognises a secret that starts just before it.
	text, more := payload.Clip(Text(body.Bytes, maxBytes+1024), maxBytes)
	return text, more || len(body.Bytes) > maxBytes+1024
}

// Text returns the first maxBytes of a body that has no fields, such as XML, with its secrets hidden.
func Text(body []byte, maxBytes int) string {
	// Between the letters of UTF-16 are NULs, which a reader does not see.
	return HideSecrets(strings.ReplaceAll(payload.ClipWords(string(body[:min(len(body), maxBytes+1)]), maxBytes), "\x00", ""))
}

// HasSecret reports whether a body's exact bytes must be kept from viewers: they
// hold a secret, or are binary and so cannot be checked.
func HasSecret(body payload.Body) bool {
	if _, changed := hideInJSON(body.Doc.Get("").Raw); changed {
		return true
	}
	// The files of a multipart form are not in its document.
	if body.Readable && !bytes.HasPrefix(bytes.TrimSpace(body.Bytes), []byte("--")) {
		return false
	}
	text := string(body.Bytes)
	return strings.Contains(text, "\x00") || HideSecrets(text) != text
}
