package filter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/itchyny/gojq"

	"onceover/hooks/event/payload"
)

// Expression is a compiled jq expression over the standard message. It sees no
// environment and no file, and is safe for concurrent use. Nothing bounds the time or memory that
// running it takes, so only a child process of package jq does that.
type Expression struct {
	code  *gojq.Code
	needs needs
}

// maxExpression is far above what a destination stores. It keeps a form from handing the parser a megabyte of brackets.
const maxExpression = 64 << 10

// Compile returns nil for an empty text. Its error says where the text is wrong.
func Compile(text string) (*Expression, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	if len(text) > maxExpression {
		return nil, errors.New("it is too long")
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
	expression := &Expression{code: code}
	expression.needs.read(query)
	return expression, nil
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
func Read(message io.Reader) (in Input, err error) {
	decoder := json.NewDecoder(message)
	decoder.UseNumber()
	err = decoder.Decode(&in.value)
	return in, err
}

// True reports whether any of the expression's results is true.
func (e *Expression) True(in Input) (bool, error) {
	for results := e.code.Run(in.value); ; {
		result, more := results.Next()
		if err, failed := result.(error); failed || !more || result == true {
			return result == true, err
		}
	}
}

// JSON returns the expression's one result.
func (e *Expression) JSON(in Input) ([]byte, error) {
	results := e.code.Run(in.value)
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
