package payload

import (
	"bytes"
	"io"
)

// readLines reads JSON Lines: objects with a line break between them. The array
// is the text with a comma for one break of each gap, so each item lies one byte further on.
func readLines(text []byte) (Doc, error) {
	var array []byte
	decoder := newDecoder(text)
	for end := 0; ; end = int(decoder.InputOffset()) {
		value, err := decoder.ReadValue()
		if err == io.EOF { // A wrapped EOF means that a value is cut off.
			return Doc{append(array, ']')}, nil
		}
		if err != nil && (end == 0 || bytes.HasPrefix(bytes.TrimLeft(text[end:], whitespace), []byte("{"))) {
			return Doc{}, syntaxError(text, err)
		}
		start := len(text) - len(bytes.TrimLeft(text[end:], whitespace))
		lineBreak := bytes.IndexAny(text[end:start], "\r\n")
		if end > 0 && (lineBreak < 0 || text[start] != '{' || value == nil || text[end-1] != '}') {
			return Doc{}, trailingText(text, start)
		}
		if end == 0 {
			array = append(append(make([]byte, 0, len(text)+2), '['), text...)
		} else {
			array[1+end+lineBreak] = ','
		}
	}
}
