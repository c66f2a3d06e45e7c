package forward

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"onceover/hooks/deliver/jq"
	"onceover/hooks/deliver/kind"
	"onceover/hooks/event/filter"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

const (
	previewed   = 200
	previewTime = 3 * time.Second
	shownBody   = 32 << 10
	shownFields = 300
)

// Preview is what settings that are not saved yet would do with the latest stored events.
type Preview struct {
	Of, Matches, Failures int64
	// Failure is the first of them, and FailedOn its event.
	Failure  store.Answer
	FailedOn store.Event
	// Request is the one for the newest match, Event.
	Request Shown
	Event   store.Event
	// Fields are paths in the newest payloads, for a condition.
	Fields []string
	// Keys counts the matches by their keys, with "" for those that have none.
	Keys map[string]int64
	// Amounts are for the conditions that compare money.
	Amounts []Amount
}

// Amount says what a condition's number, and the newest value of its field, are as money.
type Amount struct {
	filter.Condition
	Money               string
	Newest, NewestMoney string
}

// Preview sends nothing. It looks at fewer events if the expressions are slow.
func (f *Forwarder) Preview(ctx context.Context, draft store.Destination) (p Preview, err error) {
	sources, err := f.store.Sources(ctx)
	if err != nil {
		return p, err
	}
	var its []string
	for _, s := range sources {
		if s.ID == draft.SourceID || draft.SourceID == "" && !f.isUnchecked(s.ID) {
			its = append(its, s.ID)
		}
	}
	events, _, err := f.store.Candidates(store.WithScope(ctx, store.Only(its...)), store.Filter{}, previewed)
	if err != nil {
		return p, err
	}
	watch := clock.Start()
	p.Keys = map[string]int64{}
	for _, logged := range slices.Backward(events) {
		if watch.Elapsed() > previewTime {
			break
		}
		p.Of++
		if verdict(draft, logged) != filter.Forward {
			continue
		}
		event, err := f.store.Outgoing(ctx, logged.Seq, true)
		if err == nil {
			err = f.previewOne(ctx, draft, event, &p)
		}
		memory.Release(ctx)
		if failure, failed := errors.AsType[kind.Unsendable](err); failed {
			p.Failures++
			if p.Failures == 1 {
				p.Failure = failure.Answer(draft)
				p.FailedOn = event.Event
			}
		} else if err != nil && !errors.Is(err, store.ErrNotFound) {
			return p, err
		}
	}
	return p, nil
}

func (f *Forwarder) isUnchecked(sourceID string) bool {
	from := f.deps.Source(sourceID)
	return from == nil || from.Unchecked()
}

func (f *Forwarder) previewOne(ctx context.Context, draft store.Destination, event store.Outgoing, p *Preview) error {
	const withFields = 5
	if (p.Of <= withFields || len(p.Fields) == 0) && event.Body.Unpacked() <= memory.Large {
		text := bytes.ToValidUTF8(event.Body.Read().Doc.JSON(), []byte("\uFFFD"))
		p.Fields = filter.Fields(p.Fields, text, shownFields)
	}
	if draft.When != "" {
		f.noteAmounts(draft.When, event, p)
		if passes, err := f.sender.Passes(ctx, draft, event); err != nil || !passes {
			return err
		}
	}
	if draft.Key != "" {
		key, err := f.keyOf(ctx, f.sender.JQ, draft, event)
		if err != nil && !errors.As(err, new(jq.Failure)) {
			return err
		}
		p.Keys[key]++
	}
	if p.Matches == 0 || draft.Body != "" {
		r, err := f.sender.Compose(ctx, draft, webhookID(event.Event, draft.ID, store.Resend{}), []store.Outgoing{event})
		if err != nil {
			return err
		}
		if p.Matches == 0 {
			p.Event = event.Event
			p.Request = showDraft(r, event.Body)
		}
	}
	p.Matches++
	return nil
}

func (f *Forwarder) noteAmounts(when string, event store.Outgoing, p *Preview) {
	conditions, _ := filter.Conditions(when)
	from := f.deps.Source(event.SourceID)
	if from == nil || len(p.Amounts) == len(conditions) || event.Body.Unpacked() > memory.Large {
		return
	}
	body := redact.Object(payload.Index(event.Body.Read().Doc.Get("")))
	for _, c := range conditions {
		path := strings.ReplaceAll(c.Field, "[]", ".0")
		code, newest := wording.CurrencyAt(body, path), wording.ValueAt(body, path)
		amount := Amount{c, from.Preset.Money(c.Value, code).String(), newest, from.Preset.Money(newest, code).String()}
		if amount.Money != "" && !slices.ContainsFunc(p.Amounts, func(a Amount) bool { return a.Condition == c }) {
			p.Amounts = append(p.Amounts, amount)
		}
	}
}

// showDraft shows a small request whole, and any other as the page of a try would.
func showDraft(r *kind.Request, of store.Body) Shown {
	if len(r.Body) == 0 || len(r.Body) > memory.Large || r.Header.Get("Content-Encoding") != "" {
		return showSent(r.Sent, of)
	}
	return show(r.Sent.Head, payload.ReadBody(r.Body, r.Header.Get("Content-Type")), of)
}
