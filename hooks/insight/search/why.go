package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

const (
	// maxMatchedBody keeps a page of results from reading gigabytes.
	maxMatchedBody = 256 << 10
	aroundMatch    = 40 // bytes
)

// Reason is why an event is a result: a sentence, or where it has what was typed.
type Reason struct {
	Text   string
	Fields []Field
}

// Field is a place in an event, with its value.
type Field struct{ Path, Value string }

func (r Reason) String() string {
	parts := []string{r.Text}
	for _, f := range r.Fields {
		parts = append(parts, f.Path+": "+f.Value)
	}
	return strings.TrimPrefix(strings.Join(parts, "; "), "; ")
}

// Why explains a result, so that a stranger's order is not taken for the one that was meant. The Reason is empty
// if the event's line and type show all that was typed.
func (s Search) Why(ctx context.Context, event store.Event) (Reason, error) {
	unshown := slices.DeleteFunc(slices.Clone(s.sought), func(t term) bool {
		return !s.isOthers && (t.isIn(event.Summary) || t.isIn(splitCamel(event.Type)))
	})
	if len(unshown) == 0 {
		return Reason{}, nil
	}
	if tie := s.ties[event.Seq]; tie != "" {
		return Reason{Text: tie}, nil
	}
	if event.EventID == s.Filter.ExactID || len(unshown) == 1 && unshown[0].isIn(event.EventID) {
		return Reason{Fields: []Field{{"event id", payload.Line(event.EventID, 2*aroundMatch)}}}, nil
	}
	fields, err := s.fieldsWith(ctx, event.Seq, unshown)
	if len(fields) == 0 {
		return Reason{Text: "Matches elsewhere in its content"}, err
	}
	return Reason{Fields: fields}, err
}

// fieldsWith returns the first field that has each of the terms. It does not read a large body.
func (s Search) fieldsWith(ctx context.Context, seq int64, terms []term) (fields []Field, err error) {
	stored, err := s.store.BodyUpTo(ctx, seq, maxMatchedBody)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if stored.Unpacked() > maxMatchedBody { // its sender compressed it
		memory.Release(ctx)
		return nil, nil
	}
	body := stored.Read()
	if !body.Readable {
		return []Field{{"text", around(redact.Text(body.Text(), maxMatchedBody), terms[0].trimmed())}}, nil
	}
	for field := range redact.Excerpt(body).Fields() {
		isHere := func(t term) bool { return t.isIn(field.Value) || t.isInCents(field.Value) }
		at := slices.IndexFunc(terms, isHere)
		if at < 0 || field.Value == redact.Hidden {
			continue
		}
		path := cmp.Or(payload.Line(strings.Join(field.Path, "."), 80), "text")
		fields = append(fields, Field{path, around(field.Value, terms[at].trimmed())})
		if terms = slices.DeleteFunc(terms, isHere); len(terms) == 0 {
			break
		}
	}
	return fields, nil
}

// isIn reports whether a text has the term, in any of the ways in which the index finds it.
func (t term) isIn(text string) (found bool) {
	typed := t.trimmed()
	if hasDigit(typed) {
		if !hasDigit(text) && isASCII(text) {
			return false
		}
		amount, digits := t.amount(), strings.TrimLeft(payload.OnlyDigits(typed), "0")
		amounts(text, func(written string, _ rune) { found = found || written == amount })
		phones(text, func(written string, _ bool) {
			found = found || len(digits) >= minPhoneDigits &&
				(strings.HasSuffix(written, digits) || strings.HasSuffix(digits, strings.TrimLeft(written, "0")))
		})
		if whole := joined(text); found || whole != "" && strings.EqualFold(whole, typed) {
			return true
		}
	}
	words := tokensOf(text)
	if spelled := spellOut(text); spelled != text {
		words = append(words, tokensOf(spelled)...)
	}
	have := " " + strings.Join(words, " ") + " "
	return slices.ContainsFunc(t.spellings, func(spelling string) bool { return strings.Contains(have, spelling) })
}

// spelled returns the term with the spellings that [term.isIn] looks for.
func (t term) spelled() term {
	tokens := tokensOf(t.text)
	ways := []string{strings.Join(tokens, " "), strings.Join(tokensOf(spellOut(t.text)), " "),
		strings.ToLower(joined(t.trimmed()))}
	if len(tokens) == 1 && !t.quoted {
		ways = append(ways, otherEndings(tokens[0])...)
	}
	for _, way := range slices.Compact(ways) {
		if way != "" {
			t.spellings = append(t.spellings, " "+way+" ")
		}
	}
	return t
}

// amount is as [amountOf] writes it, or "".
func (t term) amount() string {
	if m := typedAmount.FindStringSubmatch(t.trimmed()); m != nil {
		return amountOf(m[2])
	}
	return ""
}

func (t term) isInCents(value string) bool {
	point := len(value) - 2
	return point > 0 && payload.IsDigits(value) && hasDigit(t.text) && t.amount() != "" &&
		t.amount() == amountOf(value[:point]+"."+value[point:])
}

// soughtOf returns the terms that a result must have.
func soughtOf(terms []term) (sought []term) {
	for _, t := range terms {
		if t = t.spelled(); !t.not && len(t.spellings) > 0 && (len(terms) == 1 || !t.isOneOf(fillers)) {
			sought = append(sought, t)
		}
	}
	return sought
}

// around cuts a long text down to the part with a value in it.
func around(text, value string) string {
	if at := strings.Index(strings.ToLower(text), strings.ToLower(value)); at > aroundMatch && at < len(text) {
		text = "…" + strings.ToValidUTF8(text[at-aroundMatch:], "")
	}
	return payload.Line(text, 2*aroundMatch+len(value))
}
