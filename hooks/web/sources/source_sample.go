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
	id, err := p.Store.PastedID(ctx, source.ID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if err == nil {
		list = append(list, view.Sample{Key: view.HeldSample(id), Pasted: true})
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
func (p *Pages) sampleOf(
	e *core.RequestEvent, source *source.Source, key string,
) (sample store.HeldRequest, err error) {
	ctx := e.Request.Context()
	if id, isHeld := strings.CutPrefix(key, view.HeldSamplePrefix); isHeld {
		return p.Store.HeldRequest(ctx, source.ID, idIn(id))
	}
	sample, err = p.Intake.Held.SampleOf(ctx, source, key)
	sample.URL = p.Address(e).String() + source.Path()
	return sample, err
}

func (p *Pages) pastePage(e *core.RequestEvent) error {
	source, err := p.sourceWithRules(e)
	if err != nil {
		return err
	}
	return p.Show(e, view.PasteRequest(source.Source, views.Form{}))
}

type pasteForm struct {
	Headers web.Verbatim `form:"headers"`
	Body    web.Verbatim `form:"body"`
}

func (p *Pages) paste(e *core.RequestEvent) error {
	pasted, err := web.Fields[pasteForm](e)
	if err != nil {
		return err
	}
	source, err := p.sourceWithRules(e)
	if err != nil {
		return err
	}
	address, err := url.Parse(p.Address(e).String() + source.Path())
	if err != nil {
		return err
	}
	request := preset.Request{Method: http.MethodPost, URL: address, Header: http.Header{},
		Body: []byte(withLF(string(pasted.Body))), Now: p.Store.Clock.Now()}
	field := "headers"
	problem := readHead(&request, string(pasted.Headers))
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
	if err := p.Intake.Held.DeletePasted(e.Request.Context(), source); err != nil {
		return err
	}
	return p.Done(e, setupPath(source), views.Good, "The pasted request is deleted.")
}
