package payload

import (
	"bytes"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// charsetNamed returns the charset with one of the names that browsers know.
func charsetNamed(name string) (encoding.Encoding, error) {
	charset, err := htmlindex.Get(name)
	if err != nil || charset == encoding.Replacement {
		return nil, fmt.Errorf("the charset %q is not known; send UTF-8", Line(name, 20))
	}
	return charset, nil
}

// toUTF8 decodes text in a declared charset. A byte order mark is a declaration too, and wins.
// The result is measured first, since it can be three times the size.
func toUTF8(text []byte, charset encoding.Encoding) ([]byte, error) {
	// Decoding cannot fail: a byte with no meaning becomes U+FFFD.
	decoding := func() io.Reader {
		return transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(charset.NewDecoder()))
	}
	size, _ := io.CopyN(io.Discard, decoding(), maxDocument+1)
	if size > maxDocument {
		return nil, errDocumentTooLarge
	}
	decoded := make([]byte, size)
	_, _ = io.ReadFull(decoding(), decoded)
	return decoded, nil
}
