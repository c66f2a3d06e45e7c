package payload

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"strings"
)

// Sent is what a sender's event is read from.
type Sent struct {
	Bytes       []byte
	ContentType string
	Encoding    string // from [Encoding]
	// Query and Header count only where there are no Bytes. Their credentials must be dropped already.
	Query  string
	Header http.Header
}

// Format is how an event was written.
type Format uint8

// The formats. docs/reference/formats.md gives each one's document.
const (
	JSON Format = iota
	Form
	Multipart // multipart/form-data
	Parts     // any other multipart type
	Lines
	XML
	Query
	Headers
)

// Body is a sender's bytes and, if they can be read, their document.
type Body struct {
	Bytes []byte // exactly as they were sent
	Plain []byte // unpacked
	Doc   Doc
	// Readable is true when Err is nil. Err names the cause and the fix, and quotes at most a character of the body.
	Readable bool
	Err      error

	Format Format
	// Encoding and Charset name what was undone, and are empty where nothing was.
	Encoding, Charset string
	Files             []File
	// SecretKeys are the keys that its source treats as secrets, beyond the usual ones.
	SecretKeys []string

	text      []byte // Plain in UTF-8, without a byte order mark
	declared  bool   // its Content-Type or byte order mark names its charset
	wasOpaque bool   // its JSON lay beside a file, or was none before its charset was decoded
	boundary  string
	identity  []byte
}

// Read gives any request's event as JSON.
func (s Sent) Read(room Room) Body { return s.Unpack(room).Read() }

// Unpacked is a body between the step that needs [Room] and the step that parses it.
type Unpacked struct {
	sent     Sent
	plain    []byte
	encoding string
	err      error
}

// Unpack undoes the body's Content-Encoding.
func (s Sent) Unpack(room Room) Unpacked {
	if s.Encoding == "" || len(s.Bytes) == 0 {
		return Unpacked{sent: s, plain: s.Bytes}
	}
	plain, err := unpack(s.Bytes, s.Encoding, room)
	if err != nil {
		return Unpacked{sent: s, plain: s.Bytes, err: err}
	}
	return Unpacked{sent: s, plain: plain, encoding: s.Encoding}
}

// Size is the length of the unpacked bytes.
func (u Unpacked) Size() int { return len(u.plain) }

// TooLarge reports whether the body unpacks to more than its [Room] allows.
func (u Unpacked) TooLarge() bool { return errors.Is(u.err, ErrTooLarge) }

// Read parses the body.
func (u Unpacked) Read() Body {
	b := Body{Bytes: u.sent.Bytes, Plain: u.plain, Encoding: u.encoding}
	switch {
	case errors.Is(u.err, ErrTooLarge), errors.Is(u.err, ErrNoRoom):
		b.Err = u.err
	case len(b.Bytes) == 0:
		b.Err = b.readHead(u.sent.Query, u.sent.Header)
	default:
		// Senders put a charset in Content-Encoding, and proxies unpack a body and leave the header.
		b.Err = b.read(u.sent.ContentType)
		if b.Err != nil {
			b.Err = cmp.Or(u.err, b.Err)
		}
	}
	b.Readable = b.Err == nil
	if !b.Readable {
		b.Doc, b.Files, b.identity = Doc{}, nil, nil
	}
	return b
}

// ReadBody is [Sent.Read] for bytes that came with only a content type.
func ReadBody(body []byte, contentType string) Body {
	return Sent{Bytes: body, ContentType: contentType}.Read(Room{})
}

// Identity returns what a hash id is made of. It is the same for each try of one
// request, however that is packed. Ids are stored, so it must never change.
func (b Body) Identity() []byte {
	switch {
	case b.identity != nil:
		return b.identity
	case b.Readable:
		return b.Plain
	}
	return b.Bytes
}

// Opaque reports whether release 1 could not read this body as this document. Such a body keeps release
// 1's treatment, which programs rely on: a forward carries its bytes, and its hashed id takes no type from
// the body.
func (b Body) Opaque() bool {
	return !b.Readable || b.Encoding != "" || b.wasOpaque || b.Format != JSON && b.Format != Form && b.Format != Multipart
}

// Text returns the unpacked body, in UTF-8 if it declares another charset.
func (b Body) Text() []byte {
	if b.Charset != "" {
		return b.text
	}
	return b.Plain
}

// Show lays the body out for reading, secrets included, and stops past maxBytes.
// Numbers keep their digits.
func (b Body) Show(maxBytes int) (text string, cut bool) {
	if !b.Readable {
		return Clip(string(b.Text()[:min(len(b.Text()), maxBytes+1)]), maxBytes)
	}
	var out bytes.Buffer
	decoder := newDecoder(b.Doc.JSON())
	encoder := jsontext.NewEncoder(&out, jsontext.WithIndent("  "),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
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
