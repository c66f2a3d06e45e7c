package filter

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/itchyny/gojq"

	"onceover/hooks/event/payload"
)

// Expression is a compiled jq expression over the standard message. It sees no
// environment and no file, and is safe for concurrent use.
type Expression struct{ code *gojq.Code }

// Compile returns nil for an empty text. Its error says where the text is wrong.
func Compile(text string) (*Expression, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	query, err := gojq.Parse(text)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		return nil, fmt.Errorf("%s: %w", payload.Position([]byte(text), syntax.Offset-len(syntax.Token)), err)
	}
	if err != nil {
		return nil, err
	}
	code, err := gojq.Compile(query)
	if err != nil {
		// These end in a name, such as "function not defined: total/0".
		name, _, _ := strings.Cut(err.Error()[strings.LastIndex(err.Error(), " ")+1:], "/")
		return nil, fmt.Errorf("%s: %w", payload.Position([]byte(text), placeOfName(text, name)), err)
	}
	return &Expression{code}, nil
}

// placeOfName passes over a field of the same name.
func placeOfName(text, name string) int {
	for at := range len(text) {
		startsWord := at == 0 || strings.ContainsRune(" \t\r\n|([{,;:<>=+-*/", rune(text[at-1]))
		if startsWord && strings.HasPrefix(text[at:], name) {
			return at
		}
	}
	return 0
}

// Input is a standard message, read for expressions. Its numbers keep their digits.
type Input struct{ value any }

// Read takes the JSON of a standard message.
func Read(message []byte) (in Input, err error) {
	decoder := json.NewDecoder(bytes.NewReader(message))
	decoder.UseNumber()
	return in, decoder.Decode(&in.value)
}

// True reports whether any of the expression's results is true. It stops with ctx's error when ctx ends.
func (e *Expression) True(ctx context.Context, in Input) (bool, error) {
	for results := e.code.RunWithContext(ctx, in.value); ; {
		result, more := results.Next()
		if err, failed := result.(error); failed || !more || result == true {
			return result == true, err
		}
	}
}

// JSON returns the expression's one result. It stops with ctx's error when ctx ends.
func (e *Expression) JSON(ctx context.Context, in Input) ([]byte, error) {
	results := e.code.RunWithContext(ctx, in.value)
	first, found := results.Next()
	if !found {
		return nil, errors.New("it gave no result; to leave events out, use the filter")
	}
	if err, failed := first.(error); failed {
		return nil, err
	}
	second, several := results.Next()
	if err, failed := second.(error); failed {
		return nil, err
	}
	if several {
		return nil, errors.New("it gave several results; put [ ] around it to send them as one list")
	}
	return gojq.Marshal(first)
}
