package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/operate/settings"
	"onceover/hooks/store"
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
	page := view.SettingsPage{Fixed: p.Settings.Fixed, Problem: p.Settings.Problem(), HasKey: m.APIKey != "", Form: views.Form{Values: url.Values{
		settings.Model: {m.Name}, settings.Endpoint: {withoutPassword(m.BaseURL)},
		"ONCEOVER_MODEL_RPM": {strconv.Itoa(m.CallsPerMinute)}, "ONCEOVER_MODEL_DAILY_LIMIT": {strconv.Itoa(m.CallsPerDay)},
		"ONCEOVER_MODEL_CONCURRENCY": {strconv.Itoa(m.CallsAtOnce)}, "ONCEOVER_MODEL_TIMEOUT": {strconv.FormatFloat(m.CallTimeout.Seconds(), 'f', -1, 64) + "s"},
		"ONCEOVER_MODEL_REASONING_EFFORT": {m.ReasoningEffort}, "ONCEOVER_MODEL_LANGUAGE": {m.Language}, "ONCEOVER_MODEL_BUSINESS": {m.Business},
		"ONCEOVER_ALERT_FORMAT": {v.Alerts.Format()},
	}}}
	if v.RetentionDays > 0 {
		page.Form.Values.Set(settings.Retention, strconv.Itoa(v.RetentionDays))
	}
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

// changesOf reads the settings that a form has. A secret that is left empty stays, unless its box is ticked.
func changesOf(e *core.RequestEvent, names ...string) (changes []store.Setting) {
	for _, name := range names {
		value, secret := web.Trimmed(e, name), name == settings.Key || name == settings.AlertURL
		if value != "" || !secret && e.Request.PostForm.Has(name) || secret && web.Trimmed(e, "without") != "" {
			changes = append(changes, store.Setting{Name: name, Value: value})
		}
	}
	return changes
}

func modelChanges(e *core.RequestEvent) []store.Setting {
	return changesOf(e, settings.Model, settings.Endpoint, settings.Key, "ONCEOVER_MODEL_RPM", "ONCEOVER_MODEL_DAILY_LIMIT", "ONCEOVER_MODEL_CONCURRENCY",
		"ONCEOVER_MODEL_TIMEOUT", "ONCEOVER_MODEL_REASONING_EFFORT", "ONCEOVER_MODEL_LANGUAGE", "ONCEOVER_MODEL_BUSINESS")
}

func alertChanges(e *core.RequestEvent) []store.Setting {
	changes := changesOf(e, settings.AlertURL, "ONCEOVER_ALERT_FORMAT")
	if web.Trimmed(e, "without") != "" && web.Trimmed(e, settings.AlertURL) == "" {
		changes = append(changes, store.Setting{Name: "ONCEOVER_ALERT_FORMAT"})
	}
	return changes
}

// answerSettings shows the page again with what was typed, and a result in the part that was sent.
func (p *Pages) answerSettings(e *core.RequestEvent, result view.SettingsResult) error {
	page := p.settingsPage()
	for name, values := range e.Request.PostForm {
		if !p.Settings.Fixed(name) {
			page.Form.Values[name] = values
		}
	}
	result.Retype = web.Trimmed(e, settings.Key)+web.Trimmed(e, settings.AlertURL) != ""
	page.Result, page.Form.Field = result, result.Field
	if result.Tone == views.Good {
		return p.Show(e, view.Settings(page))
	}
	return p.Refuse(e, view.Settings(page))
}

func (p *Pages) refuseSettings(e *core.RequestEvent, part string, err error) error {
	if bad, ok := errors.AsType[settings.Invalid](err); ok {
		return p.answerSettings(e, view.SettingsResult{Part: part, Tone: views.Bad, Field: bad.Name, Text: views.InLabels(bad.Message)})
	}
	return err
}

// tryModel sends the test prompt with settings that are not saved.
func (p *Pages) tryModel(e *core.RequestEvent, draft settings.Values) (view.SettingsResult, error) {
	result := view.SettingsResult{Part: "model", Tone: views.Bad, Field: settings.Model, Text: "Name a model first."}
	if draft.Model.Name == "" {
		return result, nil
	}
	tested, err := p.Summaries.Try(e.Request.Context(), draft.Model)
	result.Field, result.Text = "", testInWords(tested)
	if tested.OK {
		result.Tone = views.Good
	}
	return result, err
}

func (p *Pages) testModelSettings(e *core.RequestEvent) error {
	draft, err := p.Settings.Draft(modelChanges(e))
	if err != nil {
		return p.refuseSettings(e, "model", err)
	}
	result, err := p.tryModel(e, draft)
	if err != nil {
		return err
	}
	return p.answerSettings(e, result)
}

func (p *Pages) saveModel(e *core.RequestEvent) error {
	changes := modelChanges(e)
	draft, err := p.Settings.Draft(changes)
	if err != nil {
		return p.refuseSettings(e, "model", err)
	}
	was, is, said := p.Settings.Values().Model, draft.Model, "The model’s settings are saved, and in force."
	untried := was.Name != is.Name || was.Endpoint() != is.Endpoint() || was.APIKey != is.APIKey || was.ReasoningEffort != is.ReasoningEffort
	switch {
	case is.Name == "":
		said = "No model is set. Events keep their built-in summaries."
	case untried && web.Trimmed(e, "untested") == "":
		result, err := p.tryModel(e, draft)
		if err != nil {
			return err
		}
		if result.Tone != views.Good {
			result.Text, result.Failed = "Nothing was saved, because the test failed. "+result.Text, true
			return p.answerSettings(e, result)
		}
		said += " " + result.Text
	}
	return p.saveSettings(e, "model", changes, said)
}

func (p *Pages) saveSettings(e *core.RequestEvent, part string, changes []store.Setting, said string) error {
	before, err := p.Store.Settings(e.Request.Context())
	if err != nil {
		return err
	}
	if err := p.Settings.Save(changes); err != nil {
		return p.refuseSettings(e, part, err)
	}
	p.auditSettings(e, before)
	return p.Done(e, "/settings", views.Good, said)
}

func (p *Pages) saveRetention(e *core.RequestEvent) error {
	changes := changesOf(e, settings.Retention)
	draft, err := p.Settings.Draft(changes)
	if err != nil {
		return p.refuseSettings(e, "retention", err)
	}
	was, days := p.Retention.Days(), draft.RetentionDays
	if days == 0 {
		return p.saveSettings(e, "retention", changes, "Everything is kept from now on.")
	}
	if now := p.Store.Clock.Now().In(web.ZoneOf(e)); (was == 0 || days < was) && web.Trimmed(e, "prune") != strconv.Itoa(days) {
		cutoff := now.AddDate(0, 0, -days)
		oldest, err := p.Store.Unpruned(e.Request.Context(), 0, 1000)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(oldest, func(u store.Unpruned) bool { return u.CreatedAt.Before(cutoff) }) {
			return p.answerSettings(e, view.SettingsResult{Part: "retention", Tone: views.Warn, PruneDays: days, Text: fmt.Sprintf(
				"Nothing is saved yet. There are events from before %s, and their bodies would be pruned at once. That cannot be undone.", cutoff.Format("2 January 2006"))})
		}
	}
	return p.saveSettings(e, "retention", changes, "Bodies are kept for "+views.Count(int64(days), "day")+".")
}

func (p *Pages) tryAlerts(e *core.RequestEvent, draft settings.Values) view.SettingsResult {
	if draft.Alerts.AlertURL == nil {
		return view.SettingsResult{Part: "alerts", Tone: views.Bad, Field: settings.AlertURL, Text: "Give a webhook’s URL or mail addresses first."}
	}
	started := time.Now()
	if err := p.Monitor.TestChannel(e.Request.Context(), draft.Alerts); err != nil {
		return view.SettingsResult{Part: "alerts", Tone: views.Bad, Text: "The test message was not taken: " + err.Error()}
	}
	return view.SettingsResult{Part: "alerts", Tone: views.Good, Text: fmt.Sprintf("A test message was taken in %s.", time.Since(started).Round(time.Millisecond))}
}

func (p *Pages) testAlerts(e *core.RequestEvent) error {
	draft, err := p.Settings.Draft(alertChanges(e))
	if err != nil {
		return p.refuseSettings(e, "alerts", err)
	}
	return p.answerSettings(e, p.tryAlerts(e, draft))
}

func (p *Pages) saveAlerts(e *core.RequestEvent) error {
	changes := alertChanges(e)
	draft, err := p.Settings.Draft(changes)
	if err != nil {
		return p.refuseSettings(e, "alerts", err)
	}
	said := "The alert channel is saved."
	switch {
	case draft.Alerts.AlertURL == nil:
		said = "There is no alert channel. Alerts are shown on the status page, and logged."
	case web.Trimmed(e, "untested") == "":
		result := p.tryAlerts(e, draft)
		if result.Tone != views.Good {
			result.Text, result.Failed = "Nothing was saved. "+result.Text, true
			return p.answerSettings(e, result)
		}
		said += " " + result.Text
	}
	return p.saveSettings(e, "alerts", changes, said)
}

// auditSettings notes the settings that differ from before. Keys and URLs are secrets, so only two have their values told.
func (p *Pages) auditSettings(e *core.RequestEvent, before []store.Setting) {
	after, err := p.Store.Settings(context.WithoutCancel(e.Request.Context()))
	if err != nil {
		return // the entry is written without its detail
	}
	values := map[string][2]string{}
	for side, list := range [][]store.Setting{before, after} {
		for _, setting := range list {
			pair := values[setting.Name]
			pair[side] = setting.Value
			values[setting.Name] = pair
		}
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch was, is := values[name][0], values[name][1]; {
		case was == is:
		case name == settings.Model || name == settings.Retention:
			parts = append(parts, name+": "+cmp.Or(was, "empty")+" → "+cmp.Or(is, "empty"))
		default:
			parts = append(parts, name)
		}
	}
	audit.Detail(e, strings.Join(parts, " · "))
	if len(parts) == 0 {
		audit.Nothing(e)
	}
}
