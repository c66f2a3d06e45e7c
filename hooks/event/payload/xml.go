package payload

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxXMLMarks bounds the tree, in which each tag and attribute costs far more than its text.
const maxXMLMarks = 200_000

// element is an XML element or attribute.
type element struct {
	name     string
	text     []byte
	null     bool
	children []*element
}

// readXML maps XML to JSON as docs/reference/formats.md describes. The decoder knows only XML's
// five entities and opens nothing, whatever a DOCTYPE declares. With decoded set,
// the text is UTF-8 by now, whichever encoding its declaration names.
func readXML(text []byte, decoded bool) (Doc, error) {
	if bytes.Count(text, []byte("<"))+bytes.Count(text, []byte("=")) > maxXMLMarks {
		return Doc{}, errors.New("the XML has more than 200,000 tags and attributes; send it in smaller parts")
	}
	decoders <- struct{}{}
	defer func() { <-decoders }()
	var charsetErr error
	source := &xmlSource{xml: text}
	decoder := xml.NewDecoder(source)
	decoder.CharsetReader = func(name string, rest io.Reader) (io.Reader, error) {
		// A declaration that could be read byte by byte is not in UTF-16, though .NET writes so.
		if decoded || strings.EqualFold(name, "utf-16") {
			return rest, nil
		}
		charset, err := charsetNamed(name)
		decoded, charsetErr = true, err
		if err != nil {
			return nil, err
		}
		var plain []byte
		plain, charsetErr = toUTF8(text[source.at:], charset)
		*source = xmlSource{xml: plain}
		return source, charsetErr
	}
	document, err := parseXML(decoder, source)
	switch line, column := decoder.InputPos(); {
	case charsetErr != nil:
		return Doc{}, charsetErr
	case errors.Is(err, ErrTooDeep):
		return Doc{}, err
	case err != nil: // The decoder's own message quotes the body.
		return Doc{}, fmt.Errorf("the XML is not valid at line %d, column %d; %s", line, column, xmlAdvice(err))
	}
	var size jsonSize
	document.measure(&size)
	if size.bytes > maxDocument {
		return Doc{}, errDocumentTooLarge
	}
	return checkDepth(document.appendJSON(make([]byte, 0, size.bytes)))
}

var errOneRoot = errors.New("send one element with all else inside it")

func xmlAdvice(err error) string {
	switch message := err.Error(); { // encoding/xml has one type for all its errors
	case errors.Is(err, errOneRoot):
		return message
	case strings.Contains(message, "invalid character entity"):
		return "write & as &amp;, and other characters as themselves or by number, since entities are not expanded"
	case strings.Contains(message, "invalid UTF-8"):
		return "send UTF-8, or name the charset in the declaration or the Content-Type"
	}
	return "check that every tag and quote is closed"
}

// parseXML returns an element with no name, whose one child is the root.
func parseXML(decoder *xml.Decoder, source *xmlSource) (*element, error) {
	open := []*element{{}}
	for {
		source.beginToken()
		token, err := decoder.Token()
		parent := open[len(open)-1]
		outside := len(open) == 1
		switch {
		case errors.Is(err, io.EOF) && len(parent.children) == 0:
			return nil, errOneRoot
		case errors.Is(err, io.EOF):
			return parent, nil
		case err != nil:
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if outside && len(parent.children) > 0 {
				return nil, errOneRoot
			}
			if len(open) > maxDepth {
				return nil, ErrTooDeep
			}
			child := newElement(token)
			parent.children = append(parent.children, child)
			open = append(open, child)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if outside && len(bytes.Trim(token, whitespace)) > 0 {
				return nil, errOneRoot
			}
			parent.text = append(slices.Grow(parent.text, len(token)+source.textLeft()), token...)
		}
	}
}

func newElement(start xml.StartElement) *element {
	const schemaInstance = "http://www.w3.org/2001/XMLSchema-instance"
	e := &element{name: start.Name.Local}
	for _, attribute := range start.Attr {
		switch name := attribute.Name; {
		case name.Space == schemaInstance && name.Local == "nil":
			e.null = attribute.Value == "true" || attribute.Value == "1"
		case name.Space != "xmlns" && name != xml.Name{Local: "xmlns"}:
			e.children = append(e.children, &element{name: name.Local, text: []byte(attribute.Value)})
		}
	}
	return e
}

// measure adds at least the room that appendJSON needs.
func (e *element) measure(size *jsonSize) {
	size.bytes += len(`"":{"value":""},`)
	size.add(e.name)
	size.add(Doc{bytes.Trim(e.text, whitespace)}.text())
	for _, child := range e.children {
		child.measure(size)
	}
}

func (e *element) appendJSON(json []byte) []byte {
	text := bytes.Trim(e.text, whitespace)
	switch {
	case e.null && len(text) == 0:
		return append(json, "null"...)
	case len(e.children) == 0:
		return appendString(json, text)
	case len(text) > 0:
		e.children = append(e.children, &element{name: "value", text: text})
	}
	named := make(map[string][]*element)
	for _, child := range e.children {
		named[child.name] = append(named[child.name], child)
	}
	separator := byte('{')
	for _, child := range e.children {
		if same := named[child.name]; same[0] == child {
			json = append(appendString(append(json, separator), child.name), ':')
			json = appendOneOrList(json, same, func(json []byte, e *element) []byte { return e.appendJSON(json) })
			separator = ','
		}
	}
	return append(json, '}')
}
