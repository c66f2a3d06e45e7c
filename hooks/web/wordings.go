package web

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
	"onceover/views"
)

const (
	// A wording is tried on previewEvents, of which shownPreviews are shown.
	previewEvents = 20
	previewBytes  = 512 << 10
	shownPreviews = 5
	shownPaths    = 150
)

// tryWording fills a wording, saved or not, from the newest events of its type. It also returns those.
func (s *Site) tryWording(ctx context.Context, w store.Wording) (p views.WordingPreview, samples []summary.Stored, err error) {
	source := s.Sources.ByID(w.SourceID)
	if source == nil || w.Type == "" || strings.Contains(strings.TrimSuffix(w.Type, "*"), "*") {
		return p, nil, nil
	}
	defer memory.Release(ctx)
	events, err := s.Store.OfType(ctx, w.SourceID, w.Type, 0, previewEvents, previewBytes)
	template, bad := wording.Parse(w.Template)
	if bad != nil && w.Template != "" {
		p.Problem = "The template cannot be used: " + bad.Error()
	}
	for _, event := range events {
		sample := summary.Read(event)
		if !sample.Readable {
			continue
		}
		row := views.PreviewRow{EventID: event.ID}
		row.Today, _ = sample.Line(&source.Kind.Wording)
		if bad == nil {
			if row.Line = source.Kind.Fill(template, event.Type, sample.Object); row.Line == "" {
				row.Missing = source.Kind.Missing(template, event.Type, sample.Object)
				p.Unfilled++
			}
		}
		if samples, p.Tried = append(samples, sample), p.Tried+1; len(p.Rows) < shownPreviews {
			p.Rows = append(p.Rows, row)
		} else if row.Missing != "" && p.Unfilled == 1 {
			p.Rows[shownPreviews-1] = row // the admin should see one that it does not fit
		}
	}
	return p, samples, err
}

func wordingIn(form url.Values) store.Wording {
	return store.Wording{SourceID: form.Get("source"), Type: payload.Line(form.Get("type"), maxType), Template: strings.TrimSpace(form.Get("template"))}
}

func (s *Site) wordingEditor(e *core.RequestEvent, saved store.Wording, form views.Form) (p views.WordingEditor, err error) {
	p = views.WordingEditor{Saved: saved, Form: form}
	for _, source := range s.Sources.All() {
		p.Sources = append(p.Sources, source.Source)
	}
	preview, samples, err := s.tryWording(e.Request.Context(), wordingIn(form.Values))
	paths := summary.Paths(samples[:min(len(samples), shownPreviews)])
	p.Preview, p.Paths = preview, paths[:min(len(paths), shownPaths)]
	return p, err
}

func (s *Site) showWording(e *core.RequestEvent, saved store.Wording, form views.Form) error {
	p, err := s.wordingEditor(e, saved, form)
	switch {
	case err != nil:
		return err
	case form.Problem != "":
		return s.refuse(e, views.WordingForm(p))
	}
	return s.show(e, views.WordingForm(p))
}

func (s *Site) newWording(e *core.RequestEvent) error {
	query := e.Request.URL.Query()
	form := url.Values{"source": {cmp.Or(query.Get("source"), s.Sources.All()[0].ID)}, "type": {query.Get("type")}, "stored": checked(true)}
	if source := s.Sources.BySlug(query.Get("source")); source != nil { // as the feed's links name it
		form.Set("source", source.ID)
	}
	wordings, err := s.Store.Wordings(e.Request.Context())
	if err != nil {
		return err
	}
	for _, w := range wordings {
		if w.State != store.WordingRejected && w.SourceID == form.Get("source") && strings.EqualFold(w.Type, form.Get("type")) {
			return s.showWording(e, w, views.Form{Values: formOfWording(w)})
		}
	}
	return s.showWording(e, store.Wording{}, views.Form{Values: form})
}

func formOfWording(w store.Wording) url.Values {
	return url.Values{"source": {w.SourceID}, "type": {w.Type}, "template": {w.Template}, "stored": checked(!w.NewOnly),
		views.VersionField: {w.UpdatedAt.Format(types.DefaultDateLayout)}}
}

func (s *Site) editWording(e *core.RequestEvent) error {
	w, err := s.Store.Wording(e.Request.Context(), e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	return s.showWording(e, w, views.Form{Values: formOfWording(w)})
}

func (s *Site) previewWording(e *core.RequestEvent) error {
	saved, _ := s.Store.Wording(e.Request.Context(), trimmed(e, "id")) // a new one has none
	return s.showWording(e, saved, views.Form{Values: e.Request.PostForm})
}

func (s *Site) saveWording(e *core.RequestEvent) (err error) {
	var saved store.Wording
	record, err := newRecord(e, "wordings")
	if id := e.Request.PathValue("id"); id != "" && err == nil {
		if saved, err = s.Store.Wording(e.Request.Context(), id); err == nil {
			record, err = e.App.FindRecordById("wordings", id)
		}
	}
	if err != nil {
		return err
	}
	if !record.IsNew() && outdated(e, record) {
		return s.showWording(e, saved, views.Form{Values: formOfWording(saved), Problem: changedMeanwhile})
	}
	w := wordingIn(e.Request.PostForm)
	record.Set("source", w.SourceID)
	record.Set("type", w.Type)
	record.Set("template", w.Template)
	record.Set("state", string(store.WordingActive))
	record.Set("new_only", trimmed(e, "stored") == "")
	if refused, err := save(e, record); err != nil {
		return err
	} else if refused != nil {
		return s.showWording(e, saved, *refused)
	}
	return s.activated(e, record)
}

func (s *Site) activated(e *core.RequestEvent, record *core.Record) error {
	if record.GetBool("new_only") {
		return s.done(e, "/summaries", views.Good, "The wording is active for new events of "+record.GetString("type")+".")
	}
	return s.done(e, "/summaries", views.Good, "The wording is active for "+record.GetString("type")+". Stored events get it in the background.")
}

func (s *Site) approveWording(e *core.RequestEvent) error {
	record, err := e.App.FindRecordById("wordings", e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	if outdated(e, record) {
		return s.done(e, "/summaries", views.Warn, "Nothing was approved, because the wording was changed after you opened the page. Look at it again.")
	}
	record.Set("state", string(store.WordingActive))
	if refused, err := save(e, record); err != nil {
		return err
	} else if refused != nil {
		return s.done(e, "/wordings/"+record.Id, views.Bad, refused.Problem)
	}
	return s.activated(e, record)
}

func (s *Site) rejectWording(e *core.RequestEvent) error {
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
		return s.done(e, "/summaries", views.Good, "The wording is turned off. You can turn it on again from the list of wordings.")
	}
	return s.done(e, "/summaries", views.Good, "The wording is rejected. The model proposes no other for this type unless you ask.")
}
