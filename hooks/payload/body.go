package payload

import (
	"bytes"
	"encoding/json/jsontext"
	"strings"
)

// Body is a sender's bytes and, if [Read] can read them, their document.
type Body struct {
	Bytes    []byte
	Doc      Doc
	Readable bool
}

// ReadBody is [Read] for callers that take an unreadable body as plain text.
func ReadBody(body []byte, contentType string) Body {
	doc, err := Read(body, contentType)
	return Body{body, doc, err == nil}
}

// Show lays the body out for reading, secrets included, and stops past maxBytes.
// Numbers keep their digits.
func (b Body) Show(maxBytes int) (text string, cut bool) {
	if !b.Readable {
		return Clip(string(b.Bytes[:min(len(b.Bytes), maxBytes+1)]), maxBytes)
	}
	var out bytes.Buffer
	decoder := newDecoder(b.Doc.JSON())
	encoder := jsontext.NewEncoder(&out, jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for out.Len() <= maxBytes+1 {
		token, err := decoder.ReadToken()
		if err != nil {
			break // The JSON is valid, so this is its end.
		}
		_ = encoder.WriteToken(token) // the tokens of valid JSON always encode
	}
	return Clip(strings.TrimSuffix(out.String(), "\n"), maxBytes)
}

// FromValidJSON wraps JSON that was made from a [Doc], and so needs no check.
func FromValidJSON(json []byte) Doc { return Doc{json} }
