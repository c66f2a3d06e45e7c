package sources

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store/record"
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
		name = strings.ToLower(strings.NewReplacer(" ", "-", ".", "-").Replace(alias))
		title = alias
	}
	slug := p.Sources.FreeSlug(name)
	form := url.Values{"slug": {slug}}
	if !kind.MayBeOpen || name != kind.Name {
		form.Set("name", title+strings.Replace(strings.TrimPrefix(slug, name), "-", " ", 1))
	}
	return p.Show(e, view.SourceForm(view.SourceEditor{Kind: kind, Form: views.Form{Values: form}}))
}

// sourceForm is the form's fields, but for the options: see optionsOf.
type sourceForm struct {
	Preset       string     `form:"preset"`
	Secret       string     `form:"secret"`
	Open         string     `form:"open"` // "true" or "false"; a form without it changes nothing
	Name         string     `form:"name"`
	Slug         string     `form:"slug"`
	QuietMinutes web.Number `form:"quiet_minutes"`
	MaxPerMinute web.Number `form:"max_per_minute"`
	SkipModel    bool       `form:"skip_model"`
	ModelTypes   web.List   `form:"model_types"`
}

// formOf returns a saved source as its form shows it.
func formOf(source *source.Source) url.Values {
	form := optionFields(source.Preset, source.Options)
	form.Set(web.SavedAt, source.UpdatedAt.String())
	form.Set("name", source.Name)
	form.Set("slug", source.Slug)
	form.Set("open", strconv.FormatBool(!source.LocalOnly))
	form.Set("model_types", web.JoinList(source.ModelTypes))
	form["skip_model"] = web.Checked(source.SkipModel)
	if source.QuietMinutes > 0 {
		form.Set("quiet_minutes", strconv.Itoa(source.QuietMinutes))
	}
	if source.MaxPerMinute > 0 {
		form.Set("max_per_minute", strconv.Itoa(source.MaxPerMinute))
	}
	return form
}

// fill sets the fields that can be edited, or refuses a number in the form's own words.
func (f sourceForm) fill(row *core.Record) error {
	switch {
	case !f.QuietMinutes.UpTo(1_000_000):
		return record.Invalid("quiet_minutes", "The quiet time must be a whole number of minutes up to a million, or empty.")
	case !f.MaxPerMinute.UpTo(10_000_000):
		return record.Invalid("max_per_minute", "The limit must be a whole number of requests up to ten million, or empty.")
	}
	if f.Open != "" || row.IsNew() {
		row.Set("open", f.Open != "false")
	}
	row.Set("name", f.Name)
	row.Set("slug", f.Slug)
	row.Set("quiet_minutes", int(f.QuietMinutes))
	row.Set("max_per_minute", int(f.MaxPerMinute))
	row.Set("skip_model", f.SkipModel)
	row.Set("model_types", f.ModelTypes.Items)
	return nil
}

func (p *Pages) createSource(e *core.RequestEvent) error {
	form, err := web.Fields[sourceForm](e)
	if err != nil {
		return err
	}
	kind, ok := preset.Find(strings.ToLower(form.Preset))
	if !ok {
		return e.BadRequestError("The form names no sender that Onceover knows. Choose one under Sources, Add a source.", nil)
	}
	row, err := web.NewRecord(e, "sources")
	if err != nil {
		return err
	}
	row.Set("preset", kind.Name)
	row.Set("secret", form.Secret)
	return p.saveSource(e, &source.Source{Preset: kind}, form, row)
}

func (p *Pages) editSource(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	return p.showSourceForm(e, http.StatusOK, source, views.Form{Values: formOf(source)})
}

func (p *Pages) showSourceForm(e *core.RequestEvent, status int, source *source.Source, form views.Form) error {
	page, err := p.editorOf(e, source)
	if err != nil {
		return err
	}
	page.Form = form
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
	form, err := web.Fields[sourceForm](e)
	if err != nil {
		return err
	}
	row, err := e.App.FindRecordById("sources", source.ID)
	if err != nil {
		return err
	}
	if stale := web.Stale(e, formOf(source)); stale != nil {
		return p.showSourceForm(e, http.StatusConflict, source, *stale)
	}
	return p.saveSource(e, source, form, row)
}

func (p *Pages) saveSource(e *core.RequestEvent, source *source.Source, form sourceForm, row *core.Record) error {
	page, err := p.editorOf(e, source)
	if err != nil {
		return err
	}
	options := optionsOf(source.Preset, source.Options, e.Request.PostForm)
	row.Set("options", options)
	err = form.fill(row)
	if err == nil {
		err = e.App.Save(row)
	}
	field, problem, refused := record.Problem(err)
	if !refused && err != nil {
		return err
	}
	if !refused {
		return p.saved(e, row.Id, page.HasEvents && source.Options.ChangesIDs(options))
	}
	if bad, ok := errors.AsType[*preset.OptionError](err); ok {
		field = bad.Option
	}
	page.Form = web.RefusedForm(e, field, problem)
	return p.Refuse(e, view.SourceForm(page))
}

func (p *Pages) saved(e *core.RequestEvent, id string, idsChange bool) error {
	if idsChange {
		return p.Done(e, "/sources/"+id, views.Warn, "The source is saved, with another id rule. "+view.IDsChange)
	}
	return p.Done(e, "/sources/"+id, views.Good, "The source is saved.")
}
