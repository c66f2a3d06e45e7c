package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// BindRules adds the rules for saving, showing and deleting a source.
func BindRules(app core.App) {
	app.OnRecordCreateRequest("sources").BindFunc(openUnlessNamed)
	app.OnRecordCreate("sources").BindFunc(saveSource)
	app.OnRecordUpdate("sources").BindFunc(saveSource)
	app.OnRecordUpdate("sources").BindFunc(noteChange)
	app.OnRecordUpdateRequest("sources").BindFunc(record.KeepNewerSecrets)
	app.OnRecordDelete("sources").BindFunc(keepUsedSource)
	app.OnRecordEnrich("sources").BindFunc(hideSourceSecrets)
}

// openUnlessNamed gives the field open its default, which PocketBase's fields do not have.
func openUnlessNamed(e *core.RecordRequestEvent) error {
	request, err := e.RequestInfo()
	if err != nil {
		return err
	}
	if _, named := request.Body["open"]; !named {
		e.Record.Set("open", true)
	}
	return e.Next()
}

// hideSourceSecrets keeps a saved secret from being shown again, even to an admin.
func hideSourceSecrets(e *core.RecordEnrichEvent) error {
	for _, field := range record.SecretFields() {
		if e.Record.GetString(field) != "" {
			e.Record.Set(field, record.Hidden)
		}
	}
	return e.Next()
}

// saveSource normalises a new or changed source, and refuses one that could not work.
func saveSource(e *core.RecordEvent) error {
	source := e.Record
	source.Set("slug", strings.ToLower(strings.TrimSpace(source.GetString("slug"))))
	source.Set("preset", strings.ToLower(strings.TrimSpace(source.GetString("preset"))))
	source.Set("name", payload.Line(source.GetString("name"), 80))
	for _, field := range record.SecretFields() {
		secret := strings.TrimSpace(source.GetString(field))
		if secret == record.Hidden {
			// A copy made in the dashboard would otherwise be open to anyone.
			secret = source.Original().GetString(field)
			if secret == "" {
				return record.Invalid(field, "A saved secret is not shown, so it cannot be copied. Paste the secret itself.")
			}
		}
		source.Set(field, secret)
	}
	if err := checkSlug(e.App, source); err != nil {
		return err
	}
	if err := checkName(e.App, source); err != nil {
		return err
	}
	if err := checkPreset(e.App, source); err != nil {
		return err
	}
	for _, field := range []string{"model_types", "problem_types"} {
		if err := record.NormaliseTypes(source, field); err != nil {
			return err
		}
	}
	return e.Next()
}

func checkSlug(app core.App, source *core.Record) error {
	slug := source.GetString("slug")
	if !record.SlugPattern.MatchString(slug) {
		return record.Invalid("slug", "The end of the URL takes letters, digits, - and _, and starts with a letter or a digit.")
	}
	if source.Original().GetString("slug") == store.DefaultSlug && slug != store.DefaultSlug {
		return record.Invalid("slug", "The source behind /webhook must stay named default.")
	}
	other, err := app.FindFirstRecordByData("sources", "slug", slug)
	if err == nil && other.Id != source.Id {
		return record.Invalid("slug", fmt.Sprintf("Another source already uses /webhook/%s. Choose another ending.", slug))
	}
	return record.IgnoreNoRows(err)
}

// checkName compares what the pages call each source, which without a name is its slug. It looks
// only at one that is being given, so two sources that already share a name can still be edited.
func checkName(app core.App, source *core.Record) error {
	name := titleOf(source)
	if name == titleOf(source.Original()) {
		return nil
	}
	var titles []string
	err := app.DB().NewQuery(`SELECT iif(name != '', name, slug) FROM sources WHERE id != {:id}`).
		Bind(dbx.Params{"id": source.Id}).Column(&titles)
	for _, title := range titles {
		if strings.EqualFold(title, name) {
			return record.Invalid("name", fmt.Sprintf("Another source is called %s, and colleagues could not tell their events apart. Choose another name.", title))
		}
	}
	return err
}

func titleOf(source *core.Record) string {
	return cmp.Or(source.GetString("name"), source.GetString("slug"))
}

func checkPreset(app core.App, source *core.Record) error {
	kind, ok := preset.Find(source.GetString("preset"))
	if !ok {
		var names []string
		for _, p := range preset.All() {
			names = append(names, p.Name)
		}
		return record.Invalid("preset", "The preset must be one of "+strings.Join(names, ", ")+".")
	}
	if source.GetString("slug") == store.DefaultSlug && kind != preset.Default() {
		return record.Invalid("preset", "The source behind /webhook always uses generic. Add another source for this sender.")
	}
	if !source.IsNew() && kind.Name != source.Original().GetString("preset") {
		used, err := HasEvents(app, source)
		if err != nil {
			return err
		}
		if used {
			return record.Invalid("preset", "This source has events, which another preset would misread. Add a new source instead.")
		}
	}
	return checkOptions(kind, source)
}

func checkOptions(kind *preset.Preset, source *core.Record) error {
	var options preset.Options
	if raw := []byte(source.GetString("options")); len(raw) > 0 && string(raw) != `""` { // "" is a field left blank
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&options); err != nil {
			return record.Invalid("options", "The options cannot be read: "+err.Error())
		}
	}
	options = kind.Complete(options)
	if err := kind.CheckOptions(options); err != nil {
		// The records API names the field, and a form or a file can also point at the option.
		return errors.Join(record.Invalid("options", err.Error()), err)
	}
	for _, field := range record.SecretFields() {
		if err := kind.With(options).CheckSecret(source.GetString(field)); err != nil {
			return record.Invalid(field, err.Error())
		}
	}
	source.Set("options", options)
	return nil
}

// keepUsedSource refuses to delete the default source, or one that has events.
func keepUsedSource(e *core.RecordEvent) error {
	if e.Record.GetString("slug") == store.DefaultSlug {
		return record.SourceNeeded("The source behind /webhook cannot be deleted. Archive it to stop accepting events.")
	}
	used, err := HasEvents(e.App, e.Record)
	if err != nil {
		return err
	}
	if used {
		return record.SourceNeeded("This source has events, so it can only be archived.")
	}
	return e.Next()
}

// HasEvents reports whether a source has any, and so can only be archived.
func HasEvents(app core.App, source *core.Record) (bool, error) {
	_, err := app.FindFirstRecordByData("events", "source", source.Id)
	return err == nil, record.IgnoreNoRows(err)
}
