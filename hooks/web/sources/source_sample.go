package sources

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/net/http/httpguts"

	"onceover/hooks/event/preset"
	"onceover/hooks/receive/intake"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/sources"
)

// offeredSamples is how many held requests, and how many events, a source is offered to be set up from.
const offeredSamples = 5

var requestLine = regexp.MustCompile(`^([A-Z]{3,7}) (\S+)( HTTP/\S+)?$`)

// samplesOf lists the requests that a source can be set up from: pasted, held, then accepted.
func (p *Pages) samplesOf(ctx context.Context, source *source.Source) (list []view.Sample, err error) {
	if id, err := p.Store.PastedID(ctx, source.ID); err == nil {
		list = append(list, view.Sample{Key: view.HeldSample(id), Pasted: true})
	} else if !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	held, err := p.Store.HeldList(ctx, source.ID, 0, offeredSamples)
	if err != nil {
		return nil, err
	}
	for _, h := range held {
		list = append(list, view.Sample{Key: view.HeldSample(h.ID), At: h.At, Held: true})
	}
	recent, err := p.Store.RecentEvents(ctx, source.ID, offeredSamples)
	for _, event := range recent {
		if event.Size <= intake.MaxHeldBody {
			list = append(list, view.Sample{Key: event.ID, At: event.StoredAt()})
		}
	}
	return list, err
}

// sampleOf returns the request with this key, or ErrNotFound.
func (p *Pages) sampleOf(e *core.RequestEvent, source *source.Source, key string) (sample store.HeldRequest, err error) {
	ctx := e.Request.Context()
	if id, isHeld := strings.CutPrefix(key, view.HeldSamplePrefix); isHeld {
		return p.Store.HeldRequest(ctx, source.ID, idIn(id))
	}
	event, err := p.Store.Event(ctx, key)
	if err != nil || event.SourceID != source.ID {
		return sample, errors.Join(err, store.ErrNotFound)
	}
	body, err := p.Store.Body(ctx, event.Seq)
	if err != nil {
		return sample, err
	}
	request, err := p.Store.Request(ctx, body)
	if err != nil {
		return sample, err
	}
	sample.At, sample.URL, sample.Head, sample.Body = event.CreatedAt, p.Address(e).String()+source.Path(), request.Head, body.Bytes
	if sample.Head.Method == "" { // release 1 did not keep it
		sample.Head.Method = http.MethodPost
	}
	if request.Envelope != nil {
		sample.Body, err = p.refill(ctx, request)
	}
	return sample, err
}

// refill puts a batch together again, as far as its items are kept and are not too many to read.
func (p *Pages) refill(ctx context.Context, request store.StoredRequest) (body []byte, failed error) {
	const mostItems = 200
	room := intake.MaxHeldBody
	body = request.Envelope.Fill(func(number int) []byte {
		if number >= min(len(request.Items), mostItems) || room <= 0 {
			return nil
		}
		item, err := p.Store.Body(ctx, request.Items[number].Seq)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			failed = err
		}
		room -= len(item.Bytes)
		return item.Bytes
	})
	return body, failed
}

func (p *Pages) pastePage(e *core.RequestEvent) error {
	source, err := p.sourceWithRules(e)
	if err != nil {
		return err
	}
	return p.Show(e, view.PasteRequest(source.Source, views.Form{}))
}

func (p *Pages) paste(e *core.RequestEvent) error {
	source, err := p.sourceWithRules(e)
	if err != nil {
		return err
	}
	address, err := url.Parse(p.Address(e).String() + source.Path())
	if err != nil {
		return err
	}
	request := preset.Request{Method: http.MethodPost, URL: address, Header: http.Header{},
		Body: []byte(withLF(e.Request.PostFormValue("body"))), Now: p.Store.Clock.Now()}
	field, problem := "headers", readHead(&request, e.Request.PostFormValue("headers"))
	if problem == "" && len(request.Body) == 0 && len(request.Header) == 0 && request.URL.RawQuery == "" {
		field, problem = "body", "Paste the request's body, its headers, or both."
	}
	if problem != "" {
		form := web.RefusedForm(e, field, problem)
		form.Values.Del("headers") // they may hold a token
		return p.Refuse(e, view.PasteRequest(source.Source, form))
	}
	if err := p.Intake.Held.Paste(source, request); err != nil {
		return err
	}
	return e.Redirect(http.StatusSeeOther, setupPath(source))
}

// readHead reads pasted headers, which may start with a request line, and says what is wrong with them.
func readHead(request *preset.Request, text string) (problem string) {
	const maxBytes = 32 << 10
	if len(text) > maxBytes {
		return "The headers are too long. Paste them again, without the body."
	}
	for i, line := range strings.Split(strings.TrimSpace(text), "\n") {
		line = strings.TrimSpace(line)
		if first := requestLine.FindStringSubmatch(line); i == 0 && first != nil {
			target, err := request.URL.Parse(first[2])
			if err != nil {
				return "The URL on the first line cannot be read. Paste the headers again."
			}
			request.Method, request.URL = first[1], target
			continue
		}
		name, value, named := strings.Cut(line, ":")
		if named && httpguts.ValidHeaderFieldName(name) {
			request.Header.Add(name, strings.TrimSpace(value))
		} else if line != "" {
			return fmt.Sprintf("Line %d is not a header, which is written like X-Event: paid. Paste the headers again.", i+1)
		}
	}
	return ""
}

func (p *Pages) forgetPasted(e *core.RequestEvent) error {
	source, err := p.sourceWithRules(e)
	if err != nil {
		return err
	}
	id, err := p.Store.PastedID(e.Request.Context(), source.ID)
	if err == nil {
		_, err = p.Store.DeleteHeld(source.ID, []int64{id})
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return p.Done(e, setupPath(source), views.Good, "The pasted request is deleted.")
}
