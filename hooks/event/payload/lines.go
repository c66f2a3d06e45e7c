package payload

import (
	"bytes"
	"errors"
	"io"
	"iter"
)

// readLines reads JSON Lines: objects with a line break between them. The array
// is the text with a comma for one break of each gap, so each item lies one byte further on.
func readLines(text []byte) (Doc, error) {
	var array []byte
	decoder := newDecoder(text)
	for end := 0; ; end = int(decoder.InputOffset()) {
		value, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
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

// linesIn yields the items of an array from [readLines] as parts of the text that it was made of.
func linesIn(text []byte, array Doc) iter.Seq[Doc] {
	return func(yield func(Doc) bool) {
		for item := range array.Items("") {
			at, _ := Offset(array.json, item.json)
			if !yield(Doc{text[at-1:][:len(item.json)]}) {
				return
			}
		}
	}
}
