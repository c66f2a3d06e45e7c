package web

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/views"
)

func (s *Site) newSource(e *core.RequestEvent) error {
	kind, ok := preset.Find(e.Request.URL.Query().Get("preset"))
	if !ok {
		return s.show(e, views.ChooseSender(preset.All(), e.Request.URL.Query().Get("q")))
	}
	name, title := kind.Name, kind.Title
	if alias := e.Request.URL.Query().Get("as"); slices.Contains(kind.Aliases, alias) {
		name, title = strings.ToLower(strings.NewReplacer(" ", "-", ".", "-").Replace(alias)), alias
	}
	slug := s.freeSlug(name)
	form := url.Values{"slug": {slug}}
	if !kind.MayBeOpen || name != kind.Name {
		form.Set("name", title+strings.Replace(strings.TrimPrefix(slug, name), "-", " ", 1))
	}
	return s.show(e, views.SourceForm(views.SourceEditor{Kind: kind, Form: views.Form{Values: form}}))
}

func (s *Site) freeSlug(name string) string {
	slug := name
	for n := 2; s.Sources.BySlug(slug) != nil; n++ {
		slug = name + "-" + strconv.Itoa(n)
	}
	return slug
}

func (s *Site) createSource(e *core.RequestEvent) error {
	kind, ok := preset.Find(strings.ToLower(trimmed(e, "preset")))
	if !ok {
		return e.BadRequestError("The form names no sender that Onceover knows. Choose one under Sources, Add a source.", nil)
	}
	record, err := newRecord(e, "sources")
	if err != nil {
		return err
	}
	record.Set("preset", kind.Name)
	record.Set("secret", e.Request.PostFormValue("secret"))
	return s.saveSource(e, &source.Source{Kind: kind}, record)
}

func (s *Site) editSource(e *core.RequestEvent) error { return s.showSourceForm(e, http.StatusOK, "") }

func (s *Site) showSourceForm(e *core.RequestEvent, status int, problem string) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	page, err := s.editorOf(e, source)
	if err != nil {
		return err
	}
	form := optionFields(source.Kind, source.Options)
	maps.Copy(form, url.Values{"name": {source.Name}, "slug": {source.Slug}, "skip_model": checked(source.SkipModel), "model_types": {strings.Join(source.ModelTypes, ", ")}})
	form.Set(views.VersionField, source.UpdatedAt.Format(types.DefaultDateLayout))
	if source.QuietMinutes > 0 {
		form.Set("quiet_minutes", strconv.Itoa(source.QuietMinutes))
	}
	if source.MaxPerMinute > 0 {
		form.Set("max_per_minute", strconv.Itoa(source.MaxPerMinute))
	}
	page.Form = views.Form{Values: form, Problem: problem}
	return s.render(e, status, views.SourceForm(page))
}

func (s *Site) editorOf(e *core.RequestEvent, source *source.Source) (views.SourceEditor, error) {
	totals, err := s.Store.Totals(e.Request.Context())
	return views.SourceEditor{Saved: source.Source, Kind: source.Kind, HasEvents: totals.Of(source.ID).Events > 0,
		ShowRepeats: e.Request.URL.Query().Get("show") == "repeats"}, err
}

func (s *Site) updateSource(e *core.RequestEvent) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	record, err := e.App.FindRecordById("sources", source.ID)
	if err != nil {
		return err
	}
	if outdated(e, record) {
		return s.showSourceForm(e, http.StatusConflict, changedMeanwhile)
	}
	return s.saveSource(e, source, record)
}

func (s *Site) saveSource(e *core.RequestEvent, source *source.Source, record *core.Record) error {
	page, err := s.editorOf(e, source)
	if err != nil {
		return err
	}
	refuse := func(form views.Form) error {
		page.Form = form
		return s.refuse(e, views.SourceForm(page))
	}
	quiet, ok := wholeNumber(e, "quiet_minutes", 1_000_000)
	if !ok {
		return refuse(refusedForm(e, "quiet_minutes", "The quiet time must be a whole number of minutes up to a million, or empty."))
	}
	most, ok := wholeNumber(e, "max_per_minute", 10_000_000)
	if !ok {
		return refuse(refusedForm(e, "max_per_minute", "The limit must be a whole number of requests up to ten million, or empty."))
	}
	record.Set("max_per_minute", most)
	record.Set("name", trimmed(e, "name"))
	record.Set("slug", trimmed(e, "slug"))
	record.Set("quiet_minutes", quiet)
	record.Set("skip_model", trimmed(e, "skip_model") != "")
	record.Set("model_types", listOf(e, "model_types"))
	options := optionsOf(source.Kind, source.Options, e.Request.PostForm)
	record.Set("options", options)
	refused, err := save(e, record)
	if err != nil {
		return err
	}
	if refused != nil {
		markOption(refused, source.Kind, options)
		return refuse(*refused)
	}
	return s.saved(e, record, page.HasEvents && changesIDs(source.Options, options))
}

func (s *Site) saved(e *core.RequestEvent, record *core.Record, idsChange bool) error {
	if idsChange {
		return s.done(e, "/sources/"+record.Id, views.Warn, "The source is saved, with another id rule. "+views.IDsChange)
	}
	return s.done(e, "/sources/"+record.Id, views.Good, "The source is saved.")
}
