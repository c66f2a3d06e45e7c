package inbound

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
)

// mark stands on either side of an item's number. No valid JSON holds it.
const mark = 0

const space = " \t\r\n"

// Envelope is a batch's text with each item replaced by its number among the
// request's events. Each item is stored with its own event, so it can be read
// and erased alone, and no byte is stored twice.
type Envelope []byte

// Form says how a filled envelope relates to the body of its request.
type Form byte

// The forms. An envelope that is not Exact begins with its form's byte, which no JSON holds.
const (
	// Exact is in the request's own content type and encoding. With every item, it is the very bytes that were sent.
	Exact Form = iota
	// Unpacked is in the request's own content type, without its Content-Encoding.
	Unpacked
	// Decoded is JSON or JSON Lines in UTF-8, made from a form, XML, a string or another charset.
	Decoded
)

// Form returns the form of what [Envelope.Fill] gives.
func (e Envelope) Form() Form {
	if len(e) > 0 && Form(e[0]) <= Decoded {
		return Form(e[0]) // JSON Lines begin with a mark, whose 0 rightly reads as Exact
	}
	return Exact
}

// As returns an envelope from [Cut] with the form of the text that was cut.
func (e Envelope) As(form Form) Envelope {
	if form == Exact {
		return e
	}
	return slices.Insert(e, 0, byte(form))
}

// ContentType returns the type of what [Envelope.Fill] gives, for a request of this type.
func (e Envelope) ContentType(sent string) string {
	switch {
	case e.Form() != Decoded:
		return sent
	case e.IsLines():
		return "application/x-ndjson"
	}
	return "application/json"
}

// IsLines reports whether the batch is JSON Lines, which have nothing around their items.
func (e Envelope) IsLines() bool {
	return bytes.HasPrefix(bytes.TrimLeft(e.text(), space+"\ufeff"), []byte{mark})
}

func (e Envelope) text() []byte {
	if e.Form() != Exact {
		return e[1:]
	}
	return e
}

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
		envelope = append(strconv.AppendInt(envelope, int64(i), 10), mark)
		done = places[i].End
	}
	return append(envelope, text[done:]...)
}

// Fill puts the items back. With all of them, the result is the text that was
// cut. An item that is nil is left out of its list, along with its comma or line break.
func (e Envelope) Fill(item func(number int) []byte) []byte {
	var text []byte
	lines := e.IsLines()
	dropSeparator := false
	for rest := e.text(); ; {
		between, after, more := bytes.Cut(rest, []byte{mark})
		if dropSeparator {
			between = bytes.TrimPrefix(bytes.TrimLeft(between, space), []byte(","))
		}
		text = append(text, between...)
		if !more {
			return text
		}
		var digits []byte
		digits, rest, _ = bytes.Cut(after, []byte{mark})
		number, _ := strconv.Atoi(string(digits)) // Cut wrote them
		if found := item(number); found != nil {
			text = append(text, found...)
			dropSeparator = false
			continue
		}
		if lines {
			dropSeparator = true
			continue
		}
		var hadComma bool
		text, hadComma = bytes.CutSuffix(bytes.TrimRight(text, space), []byte(","))
		dropSeparator = !hadComma
	}
}

// Without returns the envelope of the batch with one item taken out, and the later ones renumbered.
func (e Envelope) Without(gone int) Envelope {
	return Envelope(e.Fill(func(number int) []byte {
		if number == gone {
			return nil
		}
		if number > gone {
			number--
		}
		return append(strconv.AppendInt([]byte{mark}, int64(number), 10), mark)
	})).As(e.Form())
}

// HasItems reports whether an item was cut out of this part of an envelope.
func (e Envelope) HasItems() bool { return bytes.IndexByte(e, mark) >= 0 }

// JSON returns the envelope with each item as a string of its number, so that every other byte keeps its place.
func (e Envelope) JSON() []byte {
	json := bytes.ReplaceAll(e, []byte{mark}, []byte(`"`))
	if e.Form() != Exact {
		json[0] = ' '
	}
	return json
}
