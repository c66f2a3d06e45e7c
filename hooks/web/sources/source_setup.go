package sources

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/redact"
	"onceover/hooks/receive/diagnose"
	"onceover/hooks/receive/intake"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/sources"
)

const shownItems = 3

func setupPath(source *source.Source) string { return "/sources/" + source.ID + "/setup" }

func (p *Pages) sourceWithRules(e *core.RequestEvent) (*source.Source, error) {
	source, err := p.sourceOf(e)
	if err == nil && !source.Preset.HasRules() {
		return nil, store.ErrNotFound
	}
	return source, err
}

// setup tries rules on a request. Rules that are not saved yet travel in the
// query, so the page needs no JavaScript and can be reloaded. They hold no secret.
func (p *Pages) setup(e *core.RequestEvent) error {
	source, err := p.sourceWithRules(e)
	if err != nil {
		return err
	}
	editor, err := p.editorOf(e, source)
	if err != nil {
		return err
	}
	query := e.Request.URL.Query()
	rules := source.Options
	if query.Has(views.VersionField) {
		rules = optionsOf(source.Preset, rules, pick(query))
	}
	page := view.SetupPage{Source: source, HasEvents: editor.HasEvents}
	page.Samples, err = p.samplesOf(e.Request.Context(), source)
	if err != nil {
		return err
	}
	if len(page.Samples) == 0 {
		return p.Show(e, view.Setup(page))
	}
	key := cmp.Or(query.Get("request"), page.Samples[0].Key)
	sample, err := p.sampleOf(e, source, key)
	if errors.Is(err, store.ErrNotFound) { // stored or deleted meanwhile; the edits are worth keeping
		key = page.Samples[0].Key
		sample, err = p.sampleOf(e, source, key)
	}
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(page.Samples, func(other view.Sample) bool { return other.Key == key }) {
		page.Samples = append(page.Samples, view.Sample{Key: key, At: sample.At, Held: sample.ID != 0})
	}

	if query.Get("pick") == view.PickCheck {
		if check, _ := recognise(source, sample); check != nil {
			rules = withCheck(rules, *check)
		}
	}
	page.Rules = rules
	page.Pasted = sample.Pasted
	page.Form.Values = optionFields(source.Preset, rules)
	page.Form.Values.Set("request", key)
	version := cmp.Or(query.Get(views.VersionField), views.VersionOf(optionFields(source.Preset, source.Options)))
	page.Form.Values.Set(views.VersionField, version)
	page.IDsChange = page.HasEvents && source.Options.ChangesIDs(rules)
	p.try(&page, sample)
	return p.Show(e, view.Setup(page))
}

// try adds all that is read from the sample.
func (p *Pages) try(page *view.SetupPage, sample store.HeldRequest) {
	// A header that either the saved rules or these name may hold a token.
	trying := *page.Source
	trying.Options.Header = page.Rules.Header
	shown := shownRequest(page.Source, sample.Head, nil).Head
	page.Request = shownRequest(&trying, shown, sample.Body)
	header := page.Request.Head.Header()
	whole := readKept(page.Source, page.Request.Head, sample.Body).Doc.Opened()
	item := whole

	if bad, ok := errors.AsType[*preset.OptionError](page.Source.Preset.CheckOptions(page.Rules)); ok {
		page.Form.Field, page.Form.Problem = bad.Option, bad.Message
	} else {
		trial := p.Intake.Held.Try(page.Source, page.Rules, sample)
		events := trial.Result.Events
		page.Verdict = trial.Verdict
		page.Reason = trial.Reason
		page.Batch = trial.Result.Batch
		page.Items = len(events)
		if trial.Verdict == intake.Refused || trial.Verdict == intake.ProofGone {
			page.Check, page.Presets = recognise(page.Source, sample)
		}
		ids := map[string]bool{}
		for i, event := range events {
			ids[event.ID] = true
			if i < shownItems {
				event.ID = page.Source.HideSecrets(redact.HideSecrets(event.ID))
				event.Summary = page.Source.HideSecrets(event.Summary)
				event.Type = page.Source.HideSecrets(event.Type)
				page.Events = append(page.Events, event)
			}
		}
		page.DistinctIDs = len(ids)
		if page.Batch && len(events) > 0 {
			item = readKept(page.Source, inbound.Head{}, events[0].Body).Doc.Opened()
		}
	}
	page.Fields = slices.DeleteFunc(diagnose.FieldsOf(header, whole, item), func(f diagnose.Field) bool {
		return page.Source.HideSecrets(f.Value) != f.Value || !f.InHeader && f.Name == page.Rules.SignaturePath
	})
}

// recognise returns the custom check and the presets under which a sample passes with the source's secret.
func recognise(source *source.Source, sample store.HeldRequest) (check *preset.Options, presets []*preset.Preset) {
	for _, match := range intake.Recognise(source, sample) {
		if match.Preset.HasRules() {
			check = &match.Options
		} else {
			presets = append(presets, match.Preset)
		}
	}
	if check != nil && check.Header == "" {
		return check, nil // a bearer token suits many presets, and so points to none
	}
	return check, presets
}

// withCheck returns the rules with another check, and all else as it was.
func withCheck(rules, check preset.Options) preset.Options {
	to := ruleTexts(&rules)
	from := ruleTexts(&check)
	for _, name := range []string{
		"check", "header", "signature_path", "algorithm", "encoding", "key_encoding", "prefix", "separator",
		"signed_text", "time_header", "time_path", "time_prefix", "time_format", "tolerance",
	} {
		*to[name] = *from[name]
	}
	return rules
}

func (p *Pages) saveSetup(e *core.RequestEvent) error {
	source, err := p.sourceWithRules(e)
	if err != nil {
		return err
	}
	editor, err := p.editorOf(e, source)
	if err != nil {
		return err
	}
	record, err := e.App.FindRecordById("sources", source.ID)
	if err != nil {
		return err
	}
	form := e.Request.PostForm
	rules := optionsOf(source.Preset, source.Options, form)
	refused := web.Stale(e, optionFields(source.Preset, source.Options))
	if refused == nil {
		record.Set("options", rules)
		if refused, err = web.Save(e, record); err != nil {
			return err
		}
	}
	if refused != nil {
		edits := optionFields(source.Preset, optionsOf(source.Preset, source.Options, refused.Values))
		edits.Set("request", form.Get("request"))
		edits.Set(views.VersionField, refused.Values.Get(views.VersionField))
		if !refused.Stale {
			refused.Problem = "Nothing was saved: " + refused.Problem
		}
		return p.Done(e, setupPath(source)+"?"+edits.Encode(), views.Bad, refused.Problem)
	}
	return p.saved(e, record.Id, editor.HasEvents && source.Options.ChangesIDs(rules))
}
