package sources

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
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/sources"
)

func (p *Pages) newSource(e *core.RequestEvent) error {
	kind, ok := preset.Find(e.Request.URL.Query().Get("preset"))
	if !ok {
		return p.Show(e, view.ChooseSender(preset.All(), e.Request.URL.Query().Get("q")))
	}
	name, title := kind.Name, kind.Title
	if alias := e.Request.URL.Query().Get("as"); slices.Contains(kind.Aliases, alias) {
		name, title = strings.ToLower(strings.NewReplacer(" ", "-", ".", "-").Replace(alias)), alias
	}
	slug := p.freeSlug(name)
	form := url.Values{"slug": {slug}}
	if !kind.MayBeOpen || name != kind.Name {
		form.Set("name", title+strings.Replace(strings.TrimPrefix(slug, name), "-", " ", 1))
	}
	return p.Show(e, view.SourceForm(view.SourceEditor{Kind: kind, Form: views.Form{Values: form}}))
}

func (p *Pages) freeSlug(name string) string {
	slug := name
	for n := 2; p.Sources.BySlug(slug) != nil; n++ {
		slug = name + "-" + strconv.Itoa(n)
	}
	return slug
}

func (p *Pages) createSource(e *core.RequestEvent) error {
	kind, ok := preset.Find(strings.ToLower(web.Trimmed(e, "preset")))
	if !ok {
		return e.BadRequestError("The form names no sender that Onceover knows. Choose one under Sources, Add a source.", nil)
	}
	record, err := web.NewRecord(e, "sources")
	if err != nil {
		return err
	}
	record.Set("preset", kind.Name)
	record.Set("secret", e.Request.PostFormValue("secret"))
	return p.saveSource(e, &source.Source{Preset: kind}, record)
}

func (p *Pages) editSource(e *core.RequestEvent) error {
	return p.showSourceForm(e, http.StatusOK, "")
}

func (p *Pages) showSourceForm(e *core.RequestEvent, status int, problem string) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	page, err := p.editorOf(e, source)
	if err != nil {
		return err
	}
	form := optionFields(source.Preset, source.Options)
	maps.Copy(form, url.Values{"name": {source.Name}, "slug": {source.Slug}, "skip_model": web.Checked(source.SkipModel), "model_types": {strings.Join(source.ModelTypes, ", ")}})
	form.Set(views.VersionField, source.UpdatedAt.Format(types.DefaultDateLayout))
	if source.QuietMinutes > 0 {
		form.Set("quiet_minutes", strconv.Itoa(source.QuietMinutes))
	}
	if source.MaxPerMinute > 0 {
		form.Set("max_per_minute", strconv.Itoa(source.MaxPerMinute))
	}
	page.Form = views.Form{Values: form, Problem: problem}
	return p.Render(e, status, view.SourceForm(page))
}

func (p *Pages) editorOf(e *core.RequestEvent, source *source.Source) (view.SourceEditor, error) {
	totals, err := p.Store.Totals(e.Request.Context())
	return view.SourceEditor{Saved: source.Source, Kind: source.Preset, HasEvents: totals.Of(source.ID).Events > 0,
		ShowRepeats: e.Request.URL.Query().Get("show") == "repeats"}, err
}

func (p *Pages) updateSource(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	record, err := e.App.FindRecordById("sources", source.ID)
	if err != nil {
		return err
	}
	if web.Outdated(e, record) {
		return p.showSourceForm(e, http.StatusConflict, web.ChangedMeanwhile)
	}
	return p.saveSource(e, source, record)
}

func (p *Pages) saveSource(e *core.RequestEvent, source *source.Source, record *core.Record) error {
	page, err := p.editorOf(e, source)
	if err != nil {
		return err
	}
	refuse := func(form views.Form) error {
		page.Form = form
		return p.Refuse(e, view.SourceForm(page))
	}
	quiet, ok := web.WholeNumber(e, "quiet_minutes", 1_000_000)
	if !ok {
		return refuse(web.RefusedForm(e, "quiet_minutes", "The quiet time must be a whole number of minutes up to a million, or empty."))
	}
	most, ok := web.WholeNumber(e, "max_per_minute", 10_000_000)
	if !ok {
		return refuse(web.RefusedForm(e, "max_per_minute", "The limit must be a whole number of requests up to ten million, or empty."))
	}
	record.Set("max_per_minute", most)
	record.Set("name", web.Trimmed(e, "name"))
	record.Set("slug", web.Trimmed(e, "slug"))
	record.Set("quiet_minutes", quiet)
	record.Set("skip_model", web.Trimmed(e, "skip_model") != "")
	record.Set("model_types", web.ListOf(e, "model_types"))
	options := optionsOf(source.Preset, source.Options, e.Request.PostForm)
	record.Set("options", options)
	refused, err := web.Save(e, record)
	if err != nil {
		return err
	}
	if refused != nil {
		markOption(refused, source.Preset, options)
		return refuse(*refused)
	}
	return p.saved(e, record, page.HasEvents && changesIDs(source.Options, options))
}

func (p *Pages) saved(e *core.RequestEvent, record *core.Record, idsChange bool) error {
	if idsChange {
		return p.Done(e, "/sources/"+record.Id, views.Warn, "The source is saved, with another id rule. "+view.IDsChange)
	}
	return p.Done(e, "/sources/"+record.Id, views.Good, "The source is saved.")
}
