package forward

import (
	"bytes"
	"unicode/utf8"

	"onceover/hooks/payload"
)

// payloadOf returns a body as the standard message's payload.
func payloadOf(read payload.Body) []byte {
	// Stray bytes go, since many libraries decode a body before verifying it.
	text := read.Doc.JSON()
	if !utf8.Valid(text) {
		return bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	return text
}
