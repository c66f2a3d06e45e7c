package payload

import (
	"iter"
	"slices"

	"github.com/tidwall/gjson"
)

// Batch is a list of events in a body.
type Batch struct {
	// Text is what the items lie in: the body, unpacked, or where they are not
	// written there as JSON in UTF-8, the document that was made of it.
	Text []byte
	// Items share Text's memory.
	Items iter.Seq[Doc]
}

// Batch finds the list at a path, or at the top for "". The path may enter strings, or end at one.
func (b Body) Batch(path string) (Batch, bool) {
	doc := b.Doc
	list := b.Doc.Get(path)
	if _, inDoc := Offset(doc.json, shared(list.Raw)); list.Exists() && (!inDoc || list.Type == gjson.String) {
		doc, list = doc.openAlong(path)
	}
	if b.Format == XML && list.IsObject() && path != "" { // XML writes a list of one as that one.
		doc, list = doc.replace(list, slices.Concat([]byte("["), []byte(list.Raw), []byte("]")))
	}
	if !list.IsArray() {
		return Batch{}, false
	}
	if b.Format != Lines || path != "" {
		return Batch{b.TextOf(doc), Doc{shared(list.Raw)}.Items("")}, true
	}
	return Batch{b.TextOf(Doc{b.text}), linesIn(b.text, doc)}, true
}

// TextOf returns the body's text if the document is a part of it, and else the document's own.
func (b Body) TextOf(doc Doc) []byte {
	for _, text := range [...][]byte{b.Plain, b.text} {
		if _, inside := Offset(text, doc.JSON()); inside {
			return text
		}
	}
	return doc.JSON()
}
