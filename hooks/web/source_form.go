package web

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"

	"onceover/hooks/preset"
	"onceover/hooks/store"
	"onceover/views"
)

func (s *Site) newSource(e *core.RequestEvent) error {
	kind, ok := preset.Find(e.Request.URL.Query().Get("preset"))
	if !ok {
		return s.show(e, views.ChooseSender(preset.All()))
	}
	slug := s.freeSlug(kind.Name)
	form := url.Values{"slug": {slug}}
	if !kind.MayBeOpen {
		form.Set("name", kind.Title+strings.Replace(strings.TrimPrefix(slug, kind.Name), "-", " ", 1))
	}
	return s.show(e, views.SourceForm(store.Source{}, kind, views.Form{Values: form}))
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
	return s.saveSource(e, store.Source{}, kind, record)
}

func (s *Site) editSource(e *core.RequestEvent) error { return s.showSourceForm(e, http.StatusOK, "") }

func (s *Site) showSourceForm(e *core.RequestEvent, status int, problem string) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	o := source.Options
	form := url.Values{"name": {source.Name}, "slug": {source.Slug}, "skip_model": checked(source.SkipModel),
		"id_headers": {strings.Join(o.IDHeaders, ", ")}, "id_paths": {strings.Join(o.IDPaths, ", ")},
		"type_path": {o.TypePath}, "type_header": {o.TypeHeader}, "batch_path": {o.BatchPath},
		"check": {o.Check}, "header": {o.Header}, "algorithm": {o.Algorithm}, "encoding": {o.Encoding}, "prefix": {o.Prefix}}
	form.Set(views.VersionField, source.UpdatedAt.Format(types.DefaultDateLayout))
	if source.QuietMinutes > 0 {
		form.Set("quiet_minutes", strconv.Itoa(source.QuietMinutes))
	}
	if source.MaxPerMinute > 0 {
		form.Set("max_per_minute", strconv.Itoa(source.MaxPerMinute))
	}
	return s.render(e, status, views.SourceForm(source.Source, source.Kind, views.Form{Values: form, Problem: problem}))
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
	return s.saveSource(e, source.Source, source.Kind, record)
}

func (s *Site) saveSource(e *core.RequestEvent, saved store.Source, kind *preset.Preset, record *core.Record) error {
	quiet, ok := wholeNumber(e, "quiet_minutes", 1_000_000)
	if !ok {
		return s.refuse(e, views.SourceForm(saved, kind, refusedForm(e, "quiet_minutes", "The quiet time must be a whole number of minutes up to a million, or empty.")))
	}
	most, ok := wholeNumber(e, "max_per_minute", 10_000_000)
	if !ok {
		return s.refuse(e, views.SourceForm(saved, kind, refusedForm(e, "max_per_minute", "The limit must be a whole number of requests up to ten million, or empty.")))
	}
	record.Set("max_per_minute", most)
	record.Set("name", trimmed(e, "name"))
	record.Set("slug", trimmed(e, "slug"))
	record.Set("quiet_minutes", quiet)
	record.Set("skip_model", trimmed(e, "skip_model") != "")
	if kind.HasRules() {
		record.Set("options", preset.Options{IDHeaders: listOf(e, "id_headers"), IDPaths: listOf(e, "id_paths"),
			TypePath: trimmed(e, "type_path"), TypeHeader: trimmed(e, "type_header"), BatchPath: trimmed(e, "batch_path"),
			Check: trimmed(e, "check"), Header: trimmed(e, "header"), Algorithm: trimmed(e, "algorithm"), Encoding: trimmed(e, "encoding"),
			Prefix: e.Request.PostFormValue("prefix")}) // it may end in a space, as "Bearer " does
	}
	refused, err := save(e, record)
	if err != nil {
		return err
	}
	if refused != nil {
		return s.refuse(e, views.SourceForm(saved, kind, *refused))
	}
	return s.done(e, "/sources/"+record.Id, views.Good, "The source is saved.")
}
