package sources

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/store"
	view "onceover/views/sources"
)

// sourceExample shows a made-up event. It stores nothing, and never reads the source's secret.
func (p *Pages) sourceExample(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	kind, options := source.Preset, source.Options
	page := view.SourceExample{Source: source.Source, Types: kind.ExampleTypes()}
	page.Type = cmp.Or(e.Request.URL.Query().Get("type"), page.Types[0])
	address := p.Address(e).JoinPath(source.Path())
	request, ok := kind.Example(preset.Example{Type: page.Type, Number: 1001, URL: address, Now: p.Store.Clock.Now()})
	if !ok {
		return store.ErrNotFound
	}
	// Where only the sender can sign, the request is shown unsigned.
	madeUp, _ := kind.ExampleSecrets(options)
	if signed, err := kind.Sign(request, options, madeUp); err == nil {
		request = signed
	}
	page.Head, page.Body = exampleText(request)

	result, refusal := kind.Preview(request, options)
	if refusal != nil {
		page.Refusal = refusal.Message
	}
	for _, event := range result.Events {
		doc, _ := payload.Read(event.Body, request.Header.Get("Content-Type")) // An unreadable body has no facts.
		facts, _ := kind.Facts(doc)
		page.Events = append(page.Events, view.ExampleEvent{Line: event.Summary, Type: event.Type, ID: event.ID,
			Problem: kind.IsProblem(event.Type, doc), NoID: event.Flag == preset.FlagNoID, Facts: facts})
	}
	return p.Show(e, view.ExampleOfSource(page))
}

func exampleText(r preset.Request) (head, body string) {
	var headers strings.Builder
	_ = r.Header.Write(&headers) // A builder never fails.
	head = r.Method + " " + r.URL.String() + "\n" + strings.TrimSpace(strings.ReplaceAll(headers.String(), "\r\n", "\n"))
	var indented bytes.Buffer
	if json.Indent(&indented, r.Body, "", "  ") != nil {
		return head, string(r.Body)
	}
	return head, indented.String()
}
