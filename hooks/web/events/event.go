package events

import (
	"context"
	"errors"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/redact"
	"onceover/hooks/receive/diagnose"
	"onceover/hooks/store"
	"onceover/hooks/web"
	view "onceover/views/events"
)

const (
	shownChanges = 25
	shownFiles   = 50
	maxFileName  = 100
	// A page with a larger body is too much work to refresh by itself.
	largeBody = 256 << 10
)

func (p *Pages) event(e *core.RequestEvent) error {
	page, err := p.eventPage(e)
	if err != nil {
		return err
	}
	return p.Show(e, view.Event(page))
}

func (p *Pages) eventPage(e *core.RequestEvent) (page view.EventPage, err error) {
	event, err := p.EventOf(e)
	if err != nil {
		return page, err
	}
	ctx := e.Request.Context()
	page = view.EventPage{Row: p.titled(event)[0], Back: p.lastFeed(e)}
	if page.Deliveries, err = p.Store.Deliveries(ctx, event); err != nil {
		return page, err
	}
	if event.Duplicates > 0 {
		if page.Outages, err = p.Store.Outages(ctx, event.CreatedAt.Add(-diagnose.NearOutage),
			event.CreatedAt.Add(diagnose.NearOutage), shownOutages); err != nil {
			return page, err
		}
	}
	body, err := p.Store.Body(ctx, event.Seq)
	if source := p.Sources.ByID(event.SourceID); err == nil && source != nil {
		err = p.addPayload(ctx, &page, source.Preset, body, web.RoleOf(e) != web.Admin)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return page, err
	}
	if page.Related, err = p.eventStory(ctx, event); err != nil {
		return page, err
	}
	model, err := p.Summaries.Status(ctx)
	if err != nil {
		return page, err
	}
	page.ModelNotice = modelNotice(model, web.ZoneOf(e))
	if page.Skipped, err = p.Store.SkipReason(ctx, event.Seq); err != nil {
		return page, err
	}
	if web.RoleOf(e) == web.Admin {
		if page.Admin, err = p.eventAdmin(ctx, event, body); err != nil {
			return page, err
		}
	}
	return page, p.addEventAttention(e, &page)
}

// addPayload adds all that is read from the body. hide keeps its secrets from a viewer.
func (p *Pages) addPayload(
	ctx context.Context, page *view.EventPage, kind *preset.Preset, body store.Body, hide bool,
) error {
	show := redact.ShowAll
	if hide {
		show = redact.Show
	}
	first := body.Read()
	doc := redact.Excerpt(first)
	page.BuiltIn, page.Large = body.Line, len(first.Plain) > largeBody
	page.Raw = view.RawRequest{Size: len(body.Bytes), Withheld: hide && redact.HasSecret(first),
		Format: first.Format, Encoding: first.Encoding, Charset: first.Charset}
	page.Files = listFiles(first, hide)
	page.MoreFiles = max(0, len(first.Files)-shownFiles)
	page.Raw.Text, page.Raw.Cut = show(first, web.ShownBytes)
	subject := doc
	if first.Readable {
		page.Key, page.Rest = kind.Facts(subject)
	} else {
		page.Raw.Problem = first.Err.Error()
	}
	// Where the preset does not know its way into XML, the facts are inside the outer elements.
	if first.Format == payload.XML && len(page.Key) == 0 {
		subject = payload.FromValidJSON([]byte(payload.Unwrapped(payload.Index(doc.Get(""))).Raw))
		page.Key, page.Rest = kind.Facts(subject)
	}

	request, err := p.Store.Request(ctx, body)
	if err != nil {
		return err
	}
	page.Raw.Head = redact.ShowHead(request.Head)
	if request.Envelope != nil {
		page.Raw.Items = len(request.Items)
		page.Raw.Converted = request.Envelope.Form() != inbound.Exact
		if !request.Envelope.IsLines() {
			envelope := payload.ReadBody(envelopeAround(request, page.Seq), "")
			envelope.SecretKeys = body.SecretKeys
			page.Raw.Envelope, page.Raw.EnvelopeCut = show(envelope, web.ShownBytes)
		}
	}

	return p.addDifferences(ctx, page, kind, first, show)
}

// addDifferences compares only whole bodies: two excerpts would differ where they were cut.
func (p *Pages) addDifferences(
	ctx context.Context, page *view.EventPage, kind *preset.Preset, first payload.Body, show showBody,
) error {
	others, err := p.Store.DifferingBodies(ctx, page.Seq)
	if err != nil {
		return err
	}
	for _, other := range others {
		size := max(len(first.Plain), len(first.Doc.JSON()), other.Size)
		if size <= redact.MaxWhole {
			if other, err = p.Store.DifferingBody(ctx, store.DeliveryKey{Seq: page.Seq, Number: other.Number}); err != nil {
				return err
			}
			size = max(size, other.Unpacked())
		}
		difference := view.Difference{Number: other.Number, TooLarge: size > redact.MaxWhole}
		if !difference.TooLarge {
			other.SecretKeys = first.SecretKeys
			compare(&difference, kind, first, other.Read(), show)
		}
		page.Differences = append(page.Differences, difference)
		page.Large = page.Large || size > largeBody
	}
	return nil
}

func compare(difference *view.Difference, kind *preset.Preset, first, then payload.Body, show showBody) {
	if first.Readable && then.Readable {
		opened := func(body payload.Body) payload.Doc { return redact.Keys(body.Doc, body.SecretKeys).Opened() }
		changes := kind.Changes(opened(first), opened(then), kind.RetryFields(), shownChanges+1)
		difference.Changes = changes[:min(len(changes), shownChanges)]
		difference.More = len(changes) > shownChanges
	}
	if len(difference.Changes) == 0 {
		difference.Text, _ = show(then, web.ShownBytes)
	}
}

// showBody lays a body out for an admin or for a viewer.
type showBody func(body payload.Body, maxBytes int) (text string, cut bool)

// listFiles names a multipart body's files. hide withholds those that a viewer may not have.
func listFiles(body payload.Body, hide bool) []view.File {
	body.Files = body.Files[:min(len(body.Files), shownFiles)]
	files := make([]view.File, len(body.Files))
	for i, file := range body.Files {
		files[i] = view.File{Name: redact.SafeLine(file.Name, maxFileName), Size: file.Size}
	}
	if hide {
		for i, content := range body.Contents() {
			files[i].Withheld = redact.FileHasSecret(content)
		}
	}
	return files
}

// envelopeAround returns a batch's envelope with a word in place of one event, and without the others.
func envelopeAround(request store.StoredRequest, seq int64) []byte {
	return request.Envelope.Fill(func(number int) []byte {
		if number < len(request.Items) && request.Items[number] == (store.Item{Seq: seq}) {
			return []byte(`"(this event)"`)
		}
		return nil
	})
}
