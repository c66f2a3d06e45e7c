package web

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/operate/settings"
	"onceover/hooks/store"
	"onceover/views"
)

func (s *Site) settings(e *core.RequestEvent) error {
	return s.show(e, views.Settings(s.settingsPage()))
}

// settingsPage shows the settings in force. It holds no secret.
func (s *Site) settingsPage() views.SettingsPage {
	v := s.Settings.Values()
	m := v.Model
	p := views.SettingsPage{Fixed: s.Settings.Fixed, Problem: s.Settings.Problem(), HasKey: m.APIKey != "", Form: views.Form{Values: url.Values{
		settings.Model: {m.Name}, settings.Endpoint: {withoutPassword(m.BaseURL)},
		"ONCEOVER_MODEL_RPM": {strconv.Itoa(m.CallsPerMinute)}, "ONCEOVER_MODEL_DAILY_LIMIT": {strconv.Itoa(m.CallsPerDay)},
		"ONCEOVER_MODEL_CONCURRENCY": {strconv.Itoa(m.CallsAtOnce)}, "ONCEOVER_MODEL_TIMEOUT": {strconv.FormatFloat(m.CallTimeout.Seconds(), 'f', -1, 64) + "s"},
		"ONCEOVER_MODEL_REASONING_EFFORT": {m.ReasoningEffort}, "ONCEOVER_MODEL_LANGUAGE": {m.Language}, "ONCEOVER_MODEL_BUSINESS": {m.Business},
		"ONCEOVER_ALERT_FORMAT": {v.Alerts.Format()},
	}}}
	if v.RetentionDays > 0 {
		p.Form.Values.Set(settings.Retention, strconv.Itoa(v.RetentionDays))
	}
	if to := v.Alerts.AlertURL; to != nil {
		p.AlertsGoTo = to.Host + to.Opaque
	}
	return p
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
		value, secret := trimmed(e, name), name == settings.Key || name == settings.AlertURL
		if value != "" || !secret && e.Request.PostForm.Has(name) || secret && trimmed(e, "without") != "" {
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
	if trimmed(e, "without") != "" && trimmed(e, settings.AlertURL) == "" {
		changes = append(changes, store.Setting{Name: "ONCEOVER_ALERT_FORMAT"})
	}
	return changes
}

// answerSettings shows the page again with what was typed, and a result in the part that was sent.
func (s *Site) answerSettings(e *core.RequestEvent, result views.SettingsResult) error {
	p := s.settingsPage()
	for name, values := range e.Request.PostForm {
		if !s.Settings.Fixed(name) {
			p.Form.Values[name] = values
		}
	}
	result.Retype = trimmed(e, settings.Key)+trimmed(e, settings.AlertURL) != ""
	if p.Result, p.Form.Field = result, result.Field; result.Tone == views.Good {
		return s.show(e, views.Settings(p))
	}
	return s.refuse(e, views.Settings(p))
}

func (s *Site) refuseSettings(e *core.RequestEvent, part string, err error) error {
	if bad, ok := errors.AsType[settings.Invalid](err); ok {
		return s.answerSettings(e, views.SettingsResult{Part: part, Tone: views.Bad, Field: bad.Name, Text: views.InLabels(bad.Message)})
	}
	return err
}

// tryModel sends the test prompt with settings that are not saved.
func (s *Site) tryModel(e *core.RequestEvent, draft settings.Values) (views.SettingsResult, error) {
	result := views.SettingsResult{Part: "model", Tone: views.Bad, Field: settings.Model, Text: "Name a model first."}
	if draft.Model.Name == "" {
		return result, nil
	}
	tested, err := s.Summaries.Try(e.Request.Context(), draft.Model)
	if result.Field, result.Text = "", testInWords(tested); tested.OK {
		result.Tone = views.Good
	}
	return result, err
}

func (s *Site) testModelSettings(e *core.RequestEvent) error {
	draft, err := s.Settings.Draft(modelChanges(e))
	if err != nil {
		return s.refuseSettings(e, "model", err)
	}
	result, err := s.tryModel(e, draft)
	if err != nil {
		return err
	}
	return s.answerSettings(e, result)
}

func (s *Site) saveModel(e *core.RequestEvent) error {
	changes := modelChanges(e)
	draft, err := s.Settings.Draft(changes)
	if err != nil {
		return s.refuseSettings(e, "model", err)
	}
	was, is, said := s.Settings.Values().Model, draft.Model, "The model’s settings are saved, and in force."
	untried := was.Name != is.Name || was.Endpoint() != is.Endpoint() || was.APIKey != is.APIKey || was.ReasoningEffort != is.ReasoningEffort
	switch {
	case is.Name == "":
		said = "No model is set. Events keep their built-in summaries."
	case untried && trimmed(e, "untested") == "":
		result, err := s.tryModel(e, draft)
		if err != nil {
			return err
		}
		if result.Tone != views.Good {
			result.Text, result.Failed = "Nothing was saved, because the test failed. "+result.Text, true
			return s.answerSettings(e, result)
		}
		said += " " + result.Text
	}
	return s.saveSettings(e, "model", changes, said)
}

func (s *Site) saveSettings(e *core.RequestEvent, part string, changes []store.Setting, said string) error {
	before, err := s.Store.Settings(e.Request.Context())
	if err != nil {
		return err
	}
	if err := s.Settings.Save(changes); err != nil {
		return s.refuseSettings(e, part, err)
	}
	s.auditSettings(e, before)
	return s.done(e, "/settings", views.Good, said)
}

func (s *Site) saveRetention(e *core.RequestEvent) error {
	changes := changesOf(e, settings.Retention)
	draft, err := s.Settings.Draft(changes)
	if err != nil {
		return s.refuseSettings(e, "retention", err)
	}
	was, days := s.Retention.Days(), draft.RetentionDays
	if days == 0 {
		return s.saveSettings(e, "retention", changes, "Everything is kept from now on.")
	}
	if now := s.Store.Clock.Now().In(zoneOf(e)); (was == 0 || days < was) && trimmed(e, "prune") != strconv.Itoa(days) {
		cutoff := now.AddDate(0, 0, -days)
		oldest, err := s.Store.Unpruned(e.Request.Context(), 0, 1000)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(oldest, func(u store.Unpruned) bool { return u.CreatedAt.Before(cutoff) }) {
			return s.answerSettings(e, views.SettingsResult{Part: "retention", Tone: views.Warn, PruneDays: days, Text: fmt.Sprintf(
				"Nothing is saved yet. There are events from before %s, and their bodies would be pruned at once. That cannot be undone.", cutoff.Format("2 January 2006"))})
		}
	}
	return s.saveSettings(e, "retention", changes, "Bodies are kept for "+views.Count(int64(days), "day")+".")
}

func (s *Site) tryAlerts(e *core.RequestEvent, draft settings.Values) views.SettingsResult {
	if draft.Alerts.AlertURL == nil {
		return views.SettingsResult{Part: "alerts", Tone: views.Bad, Field: settings.AlertURL, Text: "Give a webhook’s URL or mail addresses first."}
	}
	started := time.Now()
	if err := s.Monitor.TestChannel(e.Request.Context(), draft.Alerts); err != nil {
		return views.SettingsResult{Part: "alerts", Tone: views.Bad, Text: "The test message was not taken: " + err.Error()}
	}
	return views.SettingsResult{Part: "alerts", Tone: views.Good, Text: fmt.Sprintf("A test message was taken in %s.", time.Since(started).Round(time.Millisecond))}
}

func (s *Site) testAlerts(e *core.RequestEvent) error {
	draft, err := s.Settings.Draft(alertChanges(e))
	if err != nil {
		return s.refuseSettings(e, "alerts", err)
	}
	return s.answerSettings(e, s.tryAlerts(e, draft))
}

func (s *Site) saveAlerts(e *core.RequestEvent) error {
	changes := alertChanges(e)
	draft, err := s.Settings.Draft(changes)
	if err != nil {
		return s.refuseSettings(e, "alerts", err)
	}
	said := "The alert channel is saved."
	switch {
	case draft.Alerts.AlertURL == nil:
		said = "There is no alert channel. Alerts are shown on the status page, and logged."
	case trimmed(e, "untested") == "":
		result := s.tryAlerts(e, draft)
		if result.Tone != views.Good {
			result.Text, result.Failed = "Nothing was saved. "+result.Text, true
			return s.answerSettings(e, result)
		}
		said += " " + result.Text
	}
	return s.saveSettings(e, "alerts", changes, said)
}
