package payload

import (
	"fmt"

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
func toUTF8(text []byte, charset encoding.Encoding) []byte {
	// A byte with no meaning becomes U+FFFD.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), text)
	return decoded
}
