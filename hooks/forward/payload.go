package forward

import (
	"bytes"
	"unicode/utf8"

	"onceover/hooks/store"
)

// payloadOf returns a body as the standard message's payload, and whether the message also carries its bytes.
func payloadOf(body store.Body) (text []byte, withBytes bool) {
	read := body.Read()
	// Stray bytes go, since many libraries decode a body before verifying it.
	if text = read.Doc.JSON(); !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	return text, read.Opaque() || len(read.Files) > 0
}
