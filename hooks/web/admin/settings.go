package admin

import (
	"errors"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/operate/settings"
	"onceover/hooks/platform/variable"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/admin"
)

func (p *Pages) settings(e *core.RequestEvent) error {
	return p.Show(e, view.Settings(p.settingsPage()))
}

// settingsPage shows the settings in force. It holds no secret.
func (p *Pages) settingsPage() view.SettingsPage {
	v := p.Settings.Values()
	m := v.Model
	values := url.Values{
		settings.Model:           {m.Name},
		settings.Endpoint:        {withoutPassword(m.BaseURL)},
		settings.CallsPerMinute:  {strconv.Itoa(m.CallsPerMinute)},
		settings.CallsPerDay:     {strconv.Itoa(m.CallsPerDay)},
		settings.CallsAtOnce:     {strconv.Itoa(m.CallsAtOnce)},
		settings.CallTimeout:     {strconv.FormatFloat(m.CallTimeout.Seconds(), 'f', -1, 64) + "s"},
		settings.ReasoningEffort: {m.ReasoningEffort},
		settings.Language:        {m.Language},
		settings.Business:        {m.Business},
		settings.AlertFormat:     {v.Alerts.Format()},
	}
	if v.RetentionDays > 0 {
		values.Set(settings.Retention, strconv.Itoa(v.RetentionDays))
	}
	page := view.SettingsPage{Form: views.Form{Values: maps.Clone(values)}, Saved: values,
		ByVariable: p.Settings.ByVariable, ByFile: p.Settings.ByFile,
		Problem: p.Settings.Problem(), HasKey: m.APIKey != ""}
	if to := v.Alerts.AlertURL; to != nil {
		page.AlertsGoTo = to.Host + to.Opaque
	}
	return page
}

func withoutPassword(endpoint string) string {
	if u, err := url.Parse(endpoint); err == nil && u.User != nil {
		return u.Redacted()
	}
	return endpoint
}

// settingsForm is any of the page's forms. A nil field was not sent, and its setting stays as it is.
type settingsForm struct {
	Model           *string `form:"ONCEOVER_MODEL"`
	Endpoint        *string `form:"OPENAI_BASE_URL"`
	CallsPerMinute  *string `form:"ONCEOVER_MODEL_RPM"`
	CallsPerDay     *string `form:"ONCEOVER_MODEL_DAILY_LIMIT"`
	CallsAtOnce     *string `form:"ONCEOVER_MODEL_CONCURRENCY"`
	CallTimeout     *string `form:"ONCEOVER_MODEL_TIMEOUT"`
	ReasoningEffort *string `form:"ONCEOVER_MODEL_REASONING_EFFORT"`
	Language        *string `form:"ONCEOVER_MODEL_LANGUAGE"`
	Business        *string `form:"ONCEOVER_MODEL_BUSINESS"`
	Retention       *string `form:"ONCEOVER_RETENTION_DAYS"`
	AlertFormat     *string `form:"ONCEOVER_ALERT_FORMAT"`

	// A secret that is left empty stays, unless WithoutSecret is ticked.
	Key           string `form:"OPENAI_API_KEY"`
	AlertURL      string `form:"ONCEOVER_ALERT_URL"`
	WithoutSecret bool   `form:"without"`

	Untested  bool       `form:"untested"`
	PruneDays web.Number `form:"prune"` // the period that the admin has confirmed
}

// checkLimits refuses an emptied limit, which could mean either none or the default.
func (f settingsForm) checkLimits() error {
	const problem = "is empty: give a number of calls, or 0 for no limit"
	switch {
	case f.CallsPerDay != nil && *f.CallsPerDay == "":
		return variable.Invalid(settings.CallsPerDay, problem)
	case f.CallsPerMinute != nil && *f.CallsPerMinute == "":
		return variable.Invalid(settings.CallsPerMinute, problem)
	}
	return nil
}

// changes returns what the form changes in a section.
func (f settingsForm) changes(section settings.Section) settings.Changes {
	changes := settings.Changes{}
	add := func(name string, value *string) {
		if value != nil {
			changes[name] = *value
		}
	}
	switch section {
	case settings.ModelSection:
		add(settings.Model, f.Model)
		add(settings.Endpoint, f.Endpoint)
		add(settings.CallsPerMinute, f.CallsPerMinute)
		add(settings.CallsPerDay, f.CallsPerDay)
		add(settings.CallsAtOnce, f.CallsAtOnce)
		add(settings.CallTimeout, f.CallTimeout)
		add(settings.ReasoningEffort, f.ReasoningEffort)
		add(settings.Language, f.Language)
		add(settings.Business, f.Business)
		if f.Key != "" || f.WithoutSecret {
			changes[settings.Key] = f.Key
		}
	case settings.RetentionSection:
		add(settings.Retention, f.Retention)
	case settings.AlertsSection:
		add(settings.AlertFormat, f.AlertFormat)
		if f.AlertURL != "" {
			changes[settings.AlertURL] = f.AlertURL
		} else if f.WithoutSecret {
			changes[settings.AlertURL] = ""
			changes[settings.AlertFormat] = ""
		}
	}
	return changes
}

// sentSettings is a section's form as it was sent.
type sentSettings struct {
	settingsForm
	section settings.Section
	draft   settings.Values // what saving it would put in force
}

// withDraft reads and checks a section's form before it calls a handler.
func (p *Pages) withDraft(
	section settings.Section, handle func(*core.RequestEvent, sentSettings) error,
) func(*core.RequestEvent) error {
	return func(e *core.RequestEvent) error {
		form, err := web.Fields[settingsForm](e)
		if err != nil {
			return err
		}
		sent := sentSettings{settingsForm: form, section: section}
		isTest := strings.HasSuffix(e.Request.URL.Path, "/test")
		if stale := web.Stale(e, section.Of(p.settingsPage().Saved)); stale != nil && !isTest {
			e.Request.PostForm = stale.Values
			return p.answerSettings(e, sent, view.SettingsResult{Tone: views.Bad, Text: stale.Problem, Stale: true})
		}
		if err = form.checkLimits(); err == nil {
			sent.draft, err = p.Settings.Draft(form.changes(section))
		}
		if err == nil {
			err = handle(e, sent)
		}
		if bad, ok := errors.AsType[variable.Error](err); ok {
			text := bad.Sentence(settings.Quoted)
			return p.answerSettings(e, sent, view.SettingsResult{Tone: views.Bad, Field: bad.Name, Text: text})
		}
		return err
	}
}

// answerSettings shows the page again with what was typed, and a result in the section that was sent.
func (p *Pages) answerSettings(e *core.RequestEvent, sent sentSettings, result view.SettingsResult) error {
	page := p.settingsPage()
	for name, values := range e.Request.PostForm {
		if !p.Settings.Fixed(name) {
			page.Form.Values[name] = values
		}
	}
	result.Section = sent.section
	page.Result = result
	page.Form.Field = result.Field
	if result.Tone == views.Good {
		return p.Show(e, view.Settings(page))
	}
	return p.RefuseForm(e, views.Form{Stale: result.Stale}, view.Settings(page))
}

func (p *Pages) saveSettings(e *core.RequestEvent, sent sentSettings, message string) error {
	if err := p.Settings.Save(e.Request.Context(), sent.changes(sent.section)); err != nil {
		return err
	}
	return p.Done(e, "/settings", views.Good, message)
}

// refuseOwned answers a form whose values the server's file owns.
func (p *Pages) refuseOwned(e *core.RequestEvent, page string) error {
	return p.Done(e, page, views.Bad, "Nothing was changed, because the file "+p.Owned.File+" sets this.")
}
