package payload

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"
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
func (b Body) Show(maxBytes int) (text string, cut bool) {
	if !b.Readable {
		return Clip(string(b.Bytes[:min(len(b.Bytes), maxBytes+1)]), maxBytes)
	}
	return Indent(func(yield func(jsontext.Token) bool) {
		for decoder := newDecoder(b.Doc.JSON()); ; {
			if token, err := decoder.ReadToken(); err != nil || !yield(token) {
				return // The JSON is valid, so an error is its end.
			}
		}
	}, maxBytes)
}

// Indent writes the tokens of valid JSON for reading, and stops past maxBytes. Numbers keep their digits.
func Indent(tokens iter.Seq[jsontext.Token], maxBytes int) (text string, cut bool) {
	var out bytes.Buffer
	encoder := jsontext.NewEncoder(&out, jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for token := range tokens {
		_ = encoder.WriteToken(token) // the tokens of valid JSON always encode
		if out.Len() > maxBytes+1 {
			break
		}
	}
	return Clip(strings.TrimSuffix(out.String(), "\n"), maxBytes)
}
