package inbound

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
)

// mark stands on either side of an item's number. No valid JSON holds it.
const mark = 0

// Envelope is a batch's text with each item replaced by its number among the
// request's events. Each item is stored with its own event, so it can be read
// and erased alone, and no byte is stored twice.
type Envelope []byte

// Place is where an item lies in a batch's text.
type Place struct{ Start, End int }

// Cut takes the items at these places, which must not overlap, out of text.
func Cut(text []byte, places []Place) Envelope {
	order := make([]int, len(places))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(places[a].Start, places[b].Start) })
	envelope, done := Envelope{}, 0
	for _, i := range order {
		envelope = append(append(envelope, text[done:places[i].Start]...), mark)
		envelope, done = append(strconv.AppendInt(envelope, int64(i), 10), mark), places[i].End
	}
	return append(envelope, text[done:]...)
}

// Fill puts the items back. With all of them, the result is the text that was
// cut. An item that is nil is left out of its list, along with its comma.
func (e Envelope) Fill(item func(number int) []byte) []byte {
	const space = " \t\r\n"
	var text []byte
	dropComma := false
	for rest := []byte(e); ; {
		between, after, more := bytes.Cut(rest, []byte{mark})
		if dropComma {
			between = bytes.TrimPrefix(bytes.TrimLeft(between, space), []byte(","))
		}
		if text = append(text, between...); !more {
			return text
		}
		var digits []byte
		digits, rest, _ = bytes.Cut(after, []byte{mark})
		number, _ := strconv.Atoi(string(digits)) // Cut wrote them
		if found := item(number); found != nil {
			text, dropComma = append(text, found...), false
			continue
		}
		var hadComma bool
		text, hadComma = bytes.CutSuffix(bytes.TrimRight(text, space), []byte(","))
		dropComma = !hadComma
	}
}

// HasItems reports whether an item was cut out of this part of an envelope.
func (e Envelope) HasItems() bool { return bytes.IndexByte(e, mark) >= 0 }

// JSON returns the envelope with each item as a string of its number, so that every other byte keeps its place.
func (e Envelope) JSON() []byte { return bytes.ReplaceAll(e, []byte{mark}, []byte(`"`)) }
