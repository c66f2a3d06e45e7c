package payload

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// maxDepth is how many objects and arrays may be nested in a body.
const maxDepth = 200

// ErrTooDeep is a limit, and not a fault in the body.
var ErrTooDeep = fmt.Errorf("the body is nested more than %d levels deep; send a flatter one", maxDepth)

// maxDocument bounds what a form, XML or another charset may grow to as JSON in UTF-8. It leaves room for the
// escapes of ordinary text in a body of [MaxBytes].
const maxDocument = 28 << 20

var errDocumentTooLarge = errors.New("as JSON in UTF-8 the body would take more than 28 MiB; send a smaller one")

const (
	whitespace    = " \t\r\n"
	byteOrderMark = "\xef\xbb\xbf"
)

var errEmpty = errors.New("the body is empty; send a JSON object")

// Read is [Sent.Read] for bytes that came with only a content type.
func Read(body []byte, contentType string) (Doc, error) {
	b := ReadBody(body, contentType)
	return b.Doc, b.Err
}

// read makes the document of Plain. JSON in UTF-8 is JSON whatever the content type
// says, since curl's default is the form type, and it is not copied.
func (b *Body) read(contentType string) (err error) {
	b.text = bytes.TrimPrefix(b.Plain, []byte(byteOrderMark))
	text := bytes.Trim(b.text, whitespace)
	if len(text) == 0 {
		return errEmpty
	}
	valid := isJSON(text)
	if valid && (!mayNameOtherCharset(contentType) || utf8.Valid(text)) {
		b.Doc, err = checkDepth(text)
		return err
	}

	mediaType, params, _ := mime.ParseMediaType(contentType) // A malformed type declares nothing.
	charset := params["charset"]
	bracket := text[0] == '{' || text[0] == '['
	utf16 := bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff"))
	switch {
	case valid, bracket, utf16:
	case bytes.HasPrefix(text, []byte("\x1f\x8b")):
		return errors.New(`the body is compressed with gzip; say so with the header "Content-Encoding: gzip"`)
	case bytes.HasPrefix(text, []byte("'{")) || bytes.HasPrefix(text, []byte("'[")):
		return errors.New("the body is wrapped in single quotes, which the Windows command prompt does not remove; send the JSON without them")
	case strings.HasPrefix(mediaType, "multipart/"):
		b.Format, b.boundary = Parts, params["boundary"]
		if mediaType == "multipart/form-data" {
			b.Format = Multipart
		}
		return b.readMultipart(charset)
	case mediaType == "application/x-www-form-urlencoded" &&
		text[0] != '<' && text[0] != 0 && bytes.IndexByte(text, '=') > 0:
		b.Format = Form
		b.Doc, err = readURLEncoded(Doc{text}.text(), charset)
		return err
	}
	if utf16 {
		charset = "utf-16"
	}
	if charset != "" {
		named, err := charsetNamed(charset)
		if err != nil && !valid {
			return err
		}
		b.declared = err == nil
		if b.declared && named != unicode.UTF8 {
			b.text, err = toUTF8(b.Plain, named)
			if err != nil {
				return err
			}
			b.Charset = strings.ToLower(charset)
			b.wasOpaque = !valid
		}
	}
	return b.readText(mediaType)
}

// mayNameOtherCharset is a quick test that saves parsing the usual content types.
func mayNameOtherCharset(contentType string) bool {
	_, value, found := strings.Cut(contentType, "=")
	return found && !strings.EqualFold(value, "utf-8")
}

// readText reads JSON, JSON Lines or XML.
func (b *Body) readText(mediaType string) (err error) {
	switch text := bytes.Trim(b.text, whitespace); {
	case len(text) == 0:
		return errEmpty
	case isJSON(text):
		b.Doc, err = checkDepth(text)
	case len(text) > 1 && (text[0] == 0 || text[1] == 0):
		return errors.New(`the body looks like UTF-16; send it as UTF-8, or add "; charset=utf-16le" or "; charset=utf-16be" to its Content-Type`)
	case (text[0] == '{' || text[0] == '[') && tooDeep(text):
		return ErrTooDeep
	case text[0] == '{' || text[0] == '[':
		b.Format = Lines
		b.Doc, err = readLines(b.text)
	case text[0] == '<' && mediaType != "text/html":
		b.Format = XML
		b.Doc, err = readXML(b.text, b.declared)
	default:
		return errors.New("the body is not JSON, XML or a form; send a JSON object, or a form with its Content-Type")
	}
	return err
}

// isJSON lets lone surrogates and repeated keys through, which are common enough in real events.
func isJSON(text []byte) bool {
	return jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func checkDepth(json []byte) (Doc, error) {
	if tooDeep(json) {
		return Doc{}, ErrTooDeep
	}
	return Doc{json}, nil
}

// syntaxError explains a decoder's error.
func syntaxError(body []byte, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		offset := min(int(syntax.ByteOffset), len(body))
		found, _ := utf8.DecodeRune(body[offset:])
		return fmt.Errorf("the JSON is not valid at %s (unexpected %q); check the double quotes, commas and escapes there", Position(body, offset), found)
	}
	return fmt.Errorf("the JSON is cut off after %d bytes; send the whole body, with every quote and bracket closed", len(body))
}

func trailingText(body []byte, offset int) error {
	return fmt.Errorf("more text follows the JSON at %s; send one object, an array of them, or one on each line", Position(body, offset))
}

// Position words a byte offset for an error message, as in "line 2, column 14".
func Position(body []byte, offset int) string {
	before := body[:max(0, min(offset, len(body)))]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte{'\n'})+1, utf8.RuneCount(before[lineStart:])+1)
}

func tooDeep(text []byte) bool {
	// Counting is vectorised, and settles nearly every body.
	if bytes.Count(text, []byte{'{'})+bytes.Count(text, []byte{'['}) <= maxDepth {
		return false
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '{', '[':
			depth++
			if depth > maxDepth {
				return true
			}
		case '}', ']':
			depth--
		}
	}
	return false
}

// StringEnd returns the offset just past the JSON string that opens at start, or the end of a text in which it
// never closes.
func StringEnd(json string, start int) int { return stringEnd(shared(json), start) }

func stringEnd(text []byte, start int) int {
	for end := start + 1; ; end++ {
		next := bytes.IndexByte(text[end:], '"')
		if next < 0 {
			return len(text)
		}
		end += next
		backslashes := 0
		for text[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return end + 1
		}
	}
}
