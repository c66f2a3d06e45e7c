package forward

import (
	"bytes"
	"unicode/utf8"

	"onceover/hooks/payload"
	"onceover/hooks/store"
)

// payloadOf returns a body as the standard message's payload, and whether the message also carries its bytes.
func payloadOf(body store.Body) (text []byte, withBytes bool) {
	doc, err := payload.Read(body.Bytes, body.ContentType)
	// Stray bytes go, since many libraries decode a body before verifying it.
	if text = doc.JSON(); !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	return text, err != nil
}
