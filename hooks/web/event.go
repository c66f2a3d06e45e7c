package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"unicode"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/token"
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/redact"
	"onceover/hooks/receive/diagnose"
	"onceover/hooks/store"
	"onceover/views"
)

const (
	shownBytes   = 64 << 10
	shownChanges = 25
	shownFiles   = 50
	maxFileName  = 100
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
	page, err := s.eventPage(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Event(page))
}

func (s *Site) eventPage(e *core.RequestEvent) (page views.EventPage, err error) {
	event, err := s.eventOf(e)
	if err != nil {
		return page, err
	}
	ctx := e.Request.Context()
	page = views.EventPage{Row: s.titled(event)[0], Back: s.lastFeed(e)}
	if page.Deliveries, err = s.Store.Deliveries(ctx, event); err != nil {
		return page, err
	}
	if event.Duplicates > 0 {
		if page.Outages, err = s.Store.Outages(ctx, event.CreatedAt.Add(-diagnose.NearOutage), event.CreatedAt.Add(diagnose.NearOutage), shownOutages); err != nil {
			return page, err
		}
	}
	body, err := s.Store.Body(ctx, event.Seq)
	if source := s.Sources.ByID(event.SourceID); err == nil && source != nil {
		err = s.addPayload(ctx, &page, source.Kind, body, roleOf(e) != admin)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return page, err
	}
	if page.About, err = s.eventStory(ctx, event); err != nil {
		return page, err
	}
	model, err := s.Summaries.Status(ctx)
	if err != nil {
		return page, err
	}
	page.ModelNotice = modelNotice(model, zoneOf(e))
	if page.Skipped, err = s.Store.SkipReason(ctx, event.Seq); err != nil {
		return page, err
	}
	if roleOf(e) == admin {
		if page.Admin, err = s.eventAdmin(ctx, event, body); err != nil {
			return page, err
		}
	}
	return page, s.addEventAttention(e, &page)
}

// addPayload adds all that is read from the body. hide keeps its secrets from a viewer.
func (s *Site) addPayload(ctx context.Context, page *views.EventPage, kind *preset.Preset, body store.Body, hide bool) error {
	show := payload.Body.Show
	if hide {
		show = redact.Show
	}
	first := body.Read()
	doc := redact.Keys(first.Doc, body.SecretKeys).Opened()
	page.BuiltIn, page.Large = body.Line, len(first.Plain) > largeBody
	page.Raw = views.RawRequest{Size: len(body.Bytes), Withheld: hide && redact.HasSecret(first),
		Format: first.Format, Encoding: first.Encoding, Charset: first.Charset}
	page.Files, page.MoreFiles = listFiles(first, hide), max(0, len(first.Files)-shownFiles)
	page.Raw.Text, page.Raw.Cut = show(first, shownBytes)
	subject := doc
	if first.Readable {
		page.Key, page.Rest = kind.Facts(subject)
	} else {
		page.Raw.Problem = first.Err.Error()
	}
	// Where the preset does not know its way into XML, the facts are inside the outer elements.
	if first.Format == payload.XML && len(page.Key) == 0 {
		subject = payload.FromValidJSON([]byte(payload.Unwrapped(payload.Index(redact.Doc(doc).Get(""))).Raw))
		page.Key, page.Rest = kind.Facts(subject)
	}

	request, err := s.Store.Request(ctx, body)
	if err != nil {
		return err
	}
	page.Raw.Head = redact.ShowHead(request.Head)
	if request.Envelope != nil {
		page.Raw.Items, page.Raw.Converted = len(request.Items), request.Envelope.Form() != inbound.Exact
		if !request.Envelope.IsLines() {
			envelope := payload.ReadBody(envelopeAround(request, page.Seq), "")
			envelope.SecretKeys = body.SecretKeys
			page.Raw.Envelope, page.Raw.EnvelopeCut = show(envelope, shownBytes)
		}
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
		var then payload.Body
		if difference.TooLarge = difference.TooLarge || other.Unpacked() > comparedBytes; !difference.TooLarge {
			other.SecretKeys = body.SecretKeys
			then = other.Read()
		}
		if first.Readable && then.Readable {
			changes := kind.Changes(doc, redact.Keys(then.Doc, body.SecretKeys).Opened(), kind.RetryFields(), shownChanges+1)
			difference.Changes, difference.More = changes[:min(len(changes), shownChanges)], len(changes) > shownChanges
		}
		if len(difference.Changes) == 0 {
			difference.Text, _ = show(then, shownBytes)
		}
		page.Differences, page.Large = append(page.Differences, difference), page.Large || max(other.Size, other.Unpacked()) > largeBody
	}
	return nil
}

// listFiles names a multipart body's files. hide withholds those that a viewer may not have.
func listFiles(body payload.Body, hide bool) []views.File {
	body.Files = body.Files[:min(len(body.Files), shownFiles)]
	files := make([]views.File, len(body.Files))
	for i, file := range body.Files {
		files[i] = views.File{Name: redact.SafeLine(file.Name, maxFileName), Size: file.Size}
	}
	if hide {
		for i, content := range body.Contents() {
			files[i].Withheld = redact.FileHasSecret(content)
		}
	}
	return files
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

// eventBody answers with the exact bytes of the first body, or of the differing
// one that ?delivery= names. With ?file=, it is that body's file of this number, from 1.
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
		other.SecretKeys = body.SecretKeys
		body = other.Body
	}
	if e.Request.URL.Query().Has("file") {
		return downloadFile(e, body.Read())
	}
	if !token.WholeBodies(e) && redact.HasSecret(body.Read()) {
		return e.ForbiddenError("This body holds what looks like a secret, so only an admin can download it. The event's page shows the rest.", nil)
	}
	return download(e, event.ID+".txt", body.Bytes)
}

func downloadFile(e *core.RequestEvent, body payload.Body) error {
	number, _ := strconv.Atoi(e.Request.URL.Query().Get("file")) // no file has the number 0
	if number < 1 || number > len(body.Files) {
		return e.NotFoundError("This event has no such file. Its page lists those that it has.", nil)
	}
	body.Files = body.Files[number-1 : number]
	var content []byte
	for _, content = range body.Contents() {
		if !token.WholeBodies(e) && redact.FileHasSecret(content) {
			return e.ForbiddenError("This file is binary or holds what looks like a secret, so only an admin can download it.", nil)
		}
	}
	return download(e, plainFileName(redact.SafeLine(body.Files[0].Name, maxFileName)), content)
}

// plainFileName makes a sender's name for a file safe in a header and on any disk.
func plainFileName(name string) string {
	return cmp.Or(strings.Trim(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name), "."), "file")
}
