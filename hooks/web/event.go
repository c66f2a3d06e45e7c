package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/diagnose"
	"onceover/hooks/payload"
	"onceover/hooks/preset"
	"onceover/hooks/redact"
	"onceover/hooks/search"
	"onceover/hooks/store"
	"onceover/hooks/wording"
	"onceover/views"
)

const (
	shownBytes   = 64 << 10
	shownChanges = 25
	shownRelated = 5
	// A page with a larger body is too much work to refresh by itself.
	largeBody     = 256 << 10
	comparedBytes = 4 << 20
)

func (s *Site) eventOf(e *core.RequestEvent) (store.Event, error) {
	return s.Store.Event(e.Request.Context(), e.Request.PathValue("id"))
}

// bodyOf returns an event's body, or an error that says why it has none.
func (s *Site) bodyOf(e *core.RequestEvent, event store.Event) (store.Body, error) {
	body, err := s.Store.Body(e.Request.Context(), event.Seq)
	if errors.Is(err, store.ErrNotFound) {
		err = bodyGone(e, event)
	}
	return body, err
}

func bodyGone(e *core.RequestEvent, event store.Event) error {
	return e.Error(http.StatusGone, "This event's body has been "+event.Removed+". Its id and its counts are kept.", nil)
}

func (s *Site) event(e *core.RequestEvent) error {
	event, err := s.eventOf(e)
	if err != nil {
		return err
	}
	ctx := e.Request.Context()
	page := views.EventPage{Row: s.titled(event)[0], Back: "/"}
	if from, err := url.Parse(e.Request.Referer()); err == nil && from.Path == "/" && from.Host == e.Request.Host {
		page.Back = from.RequestURI()
	}
	if page.Deliveries, err = s.Store.Deliveries(ctx, event); err != nil {
		return err
	}
	if event.Duplicates > 0 {
		if page.Outages, err = s.Store.Outages(ctx, event.CreatedAt.Add(-diagnose.NearOutage), event.CreatedAt.Add(diagnose.NearOutage), shownOutages); err != nil {
			return err
		}
	}
	body, err := s.Store.Body(ctx, event.Seq)
	if source := s.Sources.ByID(event.SourceID); err == nil && source != nil {
		err = s.addPayload(ctx, &page, source.Kind, body, roleOf(e) != admin)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	model, err := s.Summaries.Status(ctx)
	if err != nil {
		return err
	}
	page.ModelNotice = modelNotice(model, zoneOf(e))
	if roleOf(e) == admin {
		if page.Admin, err = s.eventAdmin(ctx, event, body, model); err != nil {
			return err
		}
	}
	return s.show(e, views.Event(page))
}

// addPayload adds all that is read from the body. hide keeps its secrets from a viewer.
func (s *Site) addPayload(ctx context.Context, page *views.EventPage, kind *preset.Preset, body store.Body, hide bool) error {
	show := payload.Body.Show
	if hide {
		show = redact.Show
	}
	first := payload.ReadBody(body.Bytes, body.ContentType)
	page.BuiltIn, page.Large = body.Line, len(body.Bytes) > largeBody
	page.Raw = views.RawRequest{Size: len(body.Bytes), Withheld: hide && redact.HasSecret(first)}
	page.Raw.Text, page.Raw.Cut = show(first, shownBytes)
	if first.Readable {
		page.Key, page.Rest = kind.Facts(first.Doc)
	}

	request, err := s.Store.Request(ctx, body)
	if err != nil {
		return err
	}
	page.Raw.Head = redact.ShowHead(request.Head)
	if request.Envelope != nil {
		page.Raw.Items = len(request.Items)
		page.Raw.Envelope, page.Raw.EnvelopeCut = show(payload.ReadBody(envelopeAround(request, page.Seq), ""), shownBytes)
	}

	others, err := s.Store.DifferingBodies(ctx, page.Seq)
	if err != nil {
		return err
	}
	for _, other := range others {
		difference := views.Difference{Number: other.Number, TooLarge: other.Size > comparedBytes}
		if !difference.TooLarge {
			if other, err = s.Store.DifferingBody(ctx, store.DeliveryKey{Seq: page.Seq, Number: other.Number}); err != nil {
				return err
			}
		}
		then := payload.ReadBody(other.Bytes, other.ContentType)
		if first.Readable && then.Readable {
			changes := redact.Diff(first.Doc, then.Doc, kind.RetryFields(), shownChanges+1)
			difference.Changes, difference.More = changes[:min(len(changes), shownChanges)], len(changes) > shownChanges
		}
		if len(difference.Changes) == 0 {
			difference.Text, _ = show(then, shownBytes)
		}
		page.Differences, page.Large = append(page.Differences, difference), page.Large || other.Size > largeBody
	}
	return s.addRelated(ctx, page, kind.References(page.Type, first.Doc))
}

// envelopeAround returns a batch's envelope with a word in place of one event, and without the others.
func envelopeAround(request store.Request, seq int64) []byte {
	return request.Envelope.Fill(func(number int) []byte {
		if number < len(request.Items) && request.Items[number] == (store.Item{Seq: seq}) {
			return []byte(`"(this event)"`)
		}
		return nil
	})
}

// addRelated lists the other events about each reference, each event once.
func (s *Site) addRelated(ctx context.Context, page *views.EventPage, references []wording.Reference) error {
	listed := []int64{page.Seq}
	for _, reference := range references {
		related := views.Related{Reference: reference, Search: reference.Value}
		// A short number alone could be any amount or count.
		if _, err := strconv.Atoi(reference.Value); err == nil && len(reference.Value) < 8 {
			related.Search = reference.Label + " " + reference.Value
		}
		rows, _, err := s.rows(ctx, store.Filter{Match: search.Match(related.Search)}, shownRelated+len(listed))
		if err != nil {
			return err
		}
		for _, row := range rows {
			if !slices.Contains(listed, row.Seq) && len(related.Rows) < shownRelated {
				related.Rows, listed = append(related.Rows, row), append(listed, row.Seq)
			}
		}
		if len(related.Rows) > 0 {
			page.Related = append(page.Related, related)
		}
	}
	return nil
}

// eventBody answers with the exact bytes of the first body, or of the differing
// one that ?delivery= names.
func (s *Site) eventBody(e *core.RequestEvent) error {
	event, err := s.eventOf(e)
	if err != nil {
		return err
	}
	body, err := s.bodyOf(e, event)
	if err != nil {
		return err
	}
	if delivery := e.Request.URL.Query().Get("delivery"); delivery != "" {
		number, _ := strconv.ParseInt(delivery, 10, 64) // no delivery has the number 0
		other, err := s.Store.DifferingBody(e.Request.Context(), store.DeliveryKey{Seq: event.Seq, Number: number})
		if err != nil {
			return err
		}
		body.Bytes, body.ContentType = other.Bytes, other.ContentType
	}
	if roleOf(e) != admin && redact.HasSecret(payload.ReadBody(body.Bytes, body.ContentType)) {
		return e.ForbiddenError("This body holds what looks like a secret, so only an admin can download it. The event's page shows the rest.", nil)
	}
	return download(e, event.ID+".txt", body.Bytes)
}
