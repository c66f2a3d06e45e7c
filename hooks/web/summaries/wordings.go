package summaries

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/insight/search"
	"onceover/hooks/insight/summary"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/summaries"
)

type wordingForm struct {
	ID       string `form:"id"` // only a preview sends it; a save has it in its path
	Source   string `form:"source"`
	Type     string `form:"type"`
	Template string `form:"template"`
	Stored   bool   `form:"stored"`
}

func (f wordingForm) wording() store.Wording {
	return store.Wording{SourceID: f.Source, Type: payload.Line(f.Type, search.MaxType), Template: f.Template,
		NewOnly: !f.Stored}
}

func versionOf(w store.Wording) string { return views.VersionOf(formOf(w).Values) }

func formOf(w store.Wording) views.Form {
	values := url.Values{"source": {w.SourceID}, "type": {w.Type}, "template": {w.Template},
		"stored": web.Checked(!w.NewOnly)}
	if w.ID != "" {
		values.Set(web.SavedAt, w.UpdatedAt.String()+string(w.State))
	}
	return views.Form{Values: values}
}

// showWording shows the editor of a saved wording, or of a new one, with a preview of the draft that the form holds.
func (p *Pages) showWording(e *core.RequestEvent, saved, draft store.Wording, form views.Form) error {
	preview, err := p.Summaries.PreviewWording(e.Request.Context(), draft)
	if err != nil {
		return err
	}
	page := view.WordingEditor{Saved: saved, Version: versionOf(saved), Form: form, Preview: preview,
		Paths: preview.Paths()}
	for _, source := range p.Sources.All() {
		page.Sources = append(page.Sources, source.Source)
	}
	if form.Problem != "" {
		return p.RefuseForm(e, form, view.WordingForm(page))
	}
	return p.Show(e, view.WordingForm(page))
}

func (p *Pages) newWording(e *core.RequestEvent) error {
	query := e.Request.URL.Query()
	draft := store.Wording{SourceID: cmp.Or(query.Get("source"), p.Sources.All()[0].ID),
		Type: payload.Line(query.Get("type"), search.MaxType)}
	if source := p.Sources.BySlug(query.Get("source")); source != nil { // as the feed's links name it
		draft.SourceID = source.ID
	}
	wordings, err := p.Store.Wordings(e.Request.Context())
	if err != nil {
		return err
	}
	for _, w := range wordings {
		if w.State != store.WordingRejected && w.SourceID == draft.SourceID && strings.EqualFold(w.Type, draft.Type) {
			return p.showWording(e, w, w, formOf(w))
		}
	}
	return p.showWording(e, store.Wording{}, draft, formOf(draft))
}

func (p *Pages) editWording(e *core.RequestEvent) error {
	w, err := p.Store.Wording(e.Request.Context(), e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	return p.showWording(e, w, w, formOf(w))
}

func (p *Pages) previewWording(e *core.RequestEvent) error {
	form, err := web.Fields[wordingForm](e)
	if err != nil {
		return err
	}
	saved, _ := p.Store.Wording(e.Request.Context(), form.ID) // a new one has none
	return p.showWording(e, saved, form.wording(), views.Form{Values: e.Request.PostForm})
}

func (p *Pages) saveWording(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	form, err := web.Fields[wordingForm](e)
	if err != nil {
		return err
	}
	draft := form.wording()
	draft.ID = e.Request.PathValue("id")
	var saved store.Wording
	if draft.ID != "" {
		if saved, err = p.Store.Wording(ctx, draft.ID); err != nil {
			return err
		}
		if stale := web.Stale(e, formOf(saved).Values); stale != nil {
			return p.showWording(e, saved, draft, *stale)
		}
	}
	active, err := summary.SaveWording(ctx, e.App, draft)
	if field, problem, refused := record.Problem(err); refused {
		return p.showWording(e, saved, draft, web.RefusedForm(e, field, problem))
	}
	if err != nil {
		return err
	}
	return p.activated(e, active)
}

func (p *Pages) activated(e *core.RequestEvent, w store.Wording) error {
	if w.NewOnly {
		return p.Done(e, "/summaries", views.Good, "The wording is active for new events of "+w.Type+".")
	}
	return p.Done(e, "/summaries", views.Good,
		"The wording is active for "+w.Type+". Stored events get it in the background.")
}

// asShown lets a decision through only if the wording is still as the page showed it.
func (p *Pages) asShown(decide func(*core.RequestEvent) error) func(*core.RequestEvent) error {
	return func(e *core.RequestEvent) error {
		w, err := p.Store.Wording(e.Request.Context(), e.Request.PathValue("id"))
		if err != nil {
			return err
		}
		if web.Stale(e, formOf(w).Values) != nil {
			return p.Done(e, "/summaries", views.Warn,
				"Nothing was done, because the wording was changed after you opened the page. It is now "+string(w.State)+". Look at it again.")
		}
		return decide(e)
	}
}

func (p *Pages) approveWording(e *core.RequestEvent) error {
	id := e.Request.PathValue("id")
	active, err := summary.ApproveWording(e.Request.Context(), e.App, id)
	if _, problem, refused := record.Problem(err); refused {
		return p.Done(e, "/wordings/"+id, views.Bad, problem)
	}
	if err != nil {
		return err
	}
	return p.activated(e, active)
}

func (p *Pages) rejectWording(e *core.RequestEvent) error {
	was, err := summary.RejectWording(e.Request.Context(), e.App, e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	if was == store.WordingActive {
		return p.Done(e, "/summaries", views.Good,
			"The wording is turned off. You can turn it on again from the list of wordings.")
	}
	return p.Done(e, "/summaries", views.Good,
		"The wording is rejected. The model proposes no other for this type unless you ask.")
}
