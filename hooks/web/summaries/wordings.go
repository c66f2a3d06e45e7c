package summaries

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/summary"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/summaries"
)

const (
	// A wording is tried on previewEvents, of which shownPreviews are shown.
	previewEvents = 20
	previewBytes  = 512 << 10
	shownPreviews = 5
	shownPaths    = 150
)

// tryWording fills a wording, saved or not, from the newest events of its type. It also returns those.
func (p *Pages) tryWording(ctx context.Context, w store.Wording) (preview view.WordingPreview, samples []summary.Stored, err error) {
	source := p.Sources.ByID(w.SourceID)
	if source == nil || w.Type == "" || strings.Contains(strings.TrimSuffix(w.Type, "*"), "*") {
		return preview, nil, nil
	}
	defer memory.Release(ctx)
	events, err := p.Store.OfType(ctx, w.SourceID, w.Type, 0, previewEvents, previewBytes)
	template, bad := wording.Parse(w.Template)
	if bad != nil && w.Template != "" {
		preview.Problem = "The template cannot be used: " + bad.Error()
	}
	for _, event := range events {
		sample := summary.Read(event)
		if !sample.Readable {
			continue
		}
		row := view.PreviewRow{EventID: event.ID}
		row.Today, _ = sample.Line(&source.Preset.Wording)
		if bad == nil {
			row.Line = source.Preset.Fill(template, event.Type, sample.Object)
			if row.Line == "" {
				row.Missing = source.Preset.Missing(template, event.Type, sample.Object)
				preview.Unfilled++
			}
		}
		samples, preview.Tried = append(samples, sample), preview.Tried+1
		if len(preview.Rows) < shownPreviews {
			preview.Rows = append(preview.Rows, row)
		} else if row.Missing != "" && preview.Unfilled == 1 {
			preview.Rows[shownPreviews-1] = row // the admin should see one that it does not fit
		}
	}
	return preview, samples, err
}

func wordingIn(form url.Values) store.Wording {
	return store.Wording{SourceID: form.Get("source"), Type: payload.Line(form.Get("type"), web.MaxType), Template: strings.TrimSpace(form.Get("template"))}
}

func (p *Pages) wordingEditor(e *core.RequestEvent, saved store.Wording, form views.Form) (page view.WordingEditor, err error) {
	page = view.WordingEditor{Saved: saved, Form: form}
	for _, source := range p.Sources.All() {
		page.Sources = append(page.Sources, source.Source)
	}
	preview, samples, err := p.tryWording(e.Request.Context(), wordingIn(form.Values))
	paths := summary.Paths(samples[:min(len(samples), shownPreviews)])
	page.Preview, page.Paths = preview, paths[:min(len(paths), shownPaths)]
	return page, err
}

func (p *Pages) showWording(e *core.RequestEvent, saved store.Wording, form views.Form) error {
	page, err := p.wordingEditor(e, saved, form)
	switch {
	case err != nil:
		return err
	case form.Problem != "":
		return p.Refuse(e, view.WordingForm(page))
	}
	return p.Show(e, view.WordingForm(page))
}

func (p *Pages) newWording(e *core.RequestEvent) error {
	query := e.Request.URL.Query()
	form := url.Values{"source": {cmp.Or(query.Get("source"), p.Sources.All()[0].ID)}, "type": {query.Get("type")}, "stored": web.Checked(true)}
	if source := p.Sources.BySlug(query.Get("source")); source != nil { // as the feed's links name it
		form.Set("source", source.ID)
	}
	wordings, err := p.Store.Wordings(e.Request.Context())
	if err != nil {
		return err
	}
	for _, w := range wordings {
		if w.State != store.WordingRejected && w.SourceID == form.Get("source") && strings.EqualFold(w.Type, form.Get("type")) {
			return p.showWording(e, w, views.Form{Values: formOfWording(w)})
		}
	}
	return p.showWording(e, store.Wording{}, views.Form{Values: form})
}

func formOfWording(w store.Wording) url.Values {
	return url.Values{"source": {w.SourceID}, "type": {w.Type}, "template": {w.Template}, "stored": web.Checked(!w.NewOnly),
		views.VersionField: {w.UpdatedAt.Format(types.DefaultDateLayout)}}
}

func (p *Pages) editWording(e *core.RequestEvent) error {
	w, err := p.Store.Wording(e.Request.Context(), e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	return p.showWording(e, w, views.Form{Values: formOfWording(w)})
}

func (p *Pages) previewWording(e *core.RequestEvent) error {
	saved, _ := p.Store.Wording(e.Request.Context(), web.Trimmed(e, "id")) // a new one has none
	return p.showWording(e, saved, views.Form{Values: e.Request.PostForm})
}

func (p *Pages) saveWording(e *core.RequestEvent) (err error) {
	var saved store.Wording
	record, err := web.NewRecord(e, "wordings")
	if id := e.Request.PathValue("id"); id != "" && err == nil {
		if saved, err = p.Store.Wording(e.Request.Context(), id); err == nil {
			record, err = e.App.FindRecordById("wordings", id)
		}
	}
	if err != nil {
		return err
	}
	if !record.IsNew() && web.Outdated(e, record) {
		return p.showWording(e, saved, views.Form{Values: formOfWording(saved), Problem: web.ChangedMeanwhile})
	}
	w := wordingIn(e.Request.PostForm)
	record.Set("source", w.SourceID)
	record.Set("type", w.Type)
	record.Set("template", w.Template)
	record.Set("state", string(store.WordingActive))
	record.Set("new_only", web.Trimmed(e, "stored") == "")
	if refused, err := web.Save(e, record); err != nil {
		return err
	} else if refused != nil {
		return p.showWording(e, saved, *refused)
	}
	return p.activated(e, record)
}

func (p *Pages) activated(e *core.RequestEvent, record *core.Record) error {
	if record.GetBool("new_only") {
		return p.Done(e, "/summaries", views.Good, "The wording is active for new events of "+record.GetString("type")+".")
	}
	return p.Done(e, "/summaries", views.Good, "The wording is active for "+record.GetString("type")+". Stored events get it in the background.")
}

func (p *Pages) approveWording(e *core.RequestEvent) error {
	record, err := e.App.FindRecordById("wordings", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	if web.Outdated(e, record) {
		return p.Done(e, "/summaries", views.Warn, "Nothing was approved, because the wording was changed after you opened the page. Look at it again.")
	}
	record.Set("state", string(store.WordingActive))
	if refused, err := web.Save(e, record); err != nil {
		return err
	} else if refused != nil {
		return p.Done(e, "/wordings/"+record.Id, views.Bad, refused.Problem)
	}
	return p.activated(e, record)
}

func (p *Pages) rejectWording(e *core.RequestEvent) error {
	record, err := e.App.FindRecordById("wordings", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	wasActive := record.GetString("state") == string(store.WordingActive)
	record.Set("state", string(store.WordingRejected))
	if err := e.App.Save(record); err != nil {
		return err
	}
	if wasActive {
		return p.Done(e, "/summaries", views.Good, "The wording is turned off. You can turn it on again from the list of wordings.")
	}
	return p.Done(e, "/summaries", views.Good, "The wording is rejected. The model proposes no other for this type unless you ask.")
}
