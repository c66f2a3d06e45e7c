package search

import (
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
	maxMatchedBody   = 256 << 10
	maxMatchedFields = 3
	aroundMatch      = 40 // bytes
)

// Field is a place in an event that holds the number searched for.
type Field struct{ Path, Value string }

// Matched returns the first fields of an event that hold the number searched for, so that a stranger's order is
// not taken for the one that was meant. That is for [Search.Others], and for a number alone that the event's
// summary lacks. There are none if only the summary or a differing delivery holds it, or if the body is large.
func (s Search) Matched(ctx context.Context, event store.Event) (fields []Field, err error) {
	wanted := " " + strings.Join(tokensOf(s.sought), " ") + " "
	if s.sought == "" || s.Value == "" && s.isIn(event.Summary, wanted) {
		return nil, nil
	}
	stored, err := s.store.BodyUpTo(ctx, event.Seq, maxMatchedBody)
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
		return nil, nil
	}
	for field := range redact.Excerpt(body).Fields() {
		if field.Value == redact.Hidden || !hasDigit(field.Value) || !s.isIn(field.Value, wanted) {
			continue
		}
		value := around(field.Value, s.sought)
		if !slices.ContainsFunc(fields, func(f Field) bool { return f.Value == value }) {
			fields = append(fields, Field{payload.Line(strings.Join(field.Path, "."), 80), value})
			if len(fields) == maxMatchedFields {
				break
			}
		}
	}
	return fields, nil
}

func (s Search) isIn(text, words string) (found bool) {
	amounts(text, func(amount string, _ rune) { found = found || amount == amountOf(s.sought) })
	phones(text, func(digits string, _ bool) {
		found = found || len(s.sought) >= minPhoneDigits && strings.HasSuffix(digits, strings.TrimLeft(s.sought, "0"))
	})
	return found || strings.EqualFold(joined(text), s.sought) ||
		strings.Contains(" "+strings.Join(tokensOf(text), " ")+" ", words)
}

// around cuts a long text down to the part with a value in it.
func around(text, value string) string {
	if at := strings.Index(text, value); at > aroundMatch {
		text = "…" + strings.ToValidUTF8(text[at-aroundMatch:], "")
	}
	return payload.Line(text, 2*aroundMatch+len(value))
}
