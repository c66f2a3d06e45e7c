package admin

import (
	"context"
	"fmt"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/operate/settings"
	"onceover/hooks/platform/clock"
	"onceover/views"
	view "onceover/views/admin"
)

// tryModel sends the test prompt with settings that are not saved.
func (p *Pages) tryModel(ctx context.Context, draft settings.Values) (view.SettingsResult, error) {
	if draft.Model.Name == "" {
		return view.SettingsResult{Tone: views.Bad, Field: settings.Model, Text: "Name a model first."}, nil
	}
	tested, err := p.Summaries.Try(ctx, draft.Model)
	result := view.SettingsResult{Tone: views.Bad, Text: views.InLabels(testInWords(tested))}
	if tested.OK {
		result.Tone = views.Good
	}
	return result, err
}

func (p *Pages) testModelSettings(e *core.RequestEvent, sent sentSettings) error {
	result, err := p.tryModel(e.Request.Context(), sent.draft)
	if err != nil {
		return err
	}
	return p.answerSettings(e, sent, result)
}

func (p *Pages) saveModel(e *core.RequestEvent, sent sentSettings) error {
	const saved = "The model’s settings are saved, and in force."
	if sent.draft.Model.Name == "" {
		return p.saveSettings(e, sent, "No model is set. Events keep their built-in summaries.")
	}
	if sent.Untested || sent.draft.Model.SameCall(p.Settings.Values().Model) {
		return p.saveSettings(e, sent, saved)
	}
	result, err := p.tryModel(e.Request.Context(), sent.draft)
	if err != nil {
		return err
	}
	if result.Tone != views.Good {
		result.Failed = true
		result.Text = "Nothing was saved, because the test failed. " + result.Text
		return p.answerSettings(e, sent, result)
	}
	return p.saveSettings(e, sent, saved+" "+result.Text)
}

func (p *Pages) saveRetention(e *core.RequestEvent, sent sentSettings) error {
	days := sent.draft.RetentionDays
	if days == 0 {
		return p.saveSettings(e, sent, "Everything is kept from now on.")
	}
	prunes, err := p.Retention.WouldPrune(e.Request.Context(), days)
	if err != nil {
		return err
	}
	if prunes && int(sent.PruneDays) != days {
		cutoff := p.Now(e).AddDate(0, 0, -days)
		text := fmt.Sprintf("Nothing is saved yet. There are events from before %s, and their bodies would be pruned at once. That cannot be undone.",
			cutoff.Format("2 January 2006"))
		return p.answerSettings(e, sent, view.SettingsResult{Tone: views.Warn, PruneDays: days, Text: text})
	}
	return p.saveSettings(e, sent, "Bodies are kept for "+views.Count(int64(days), "day")+".")
}

// tryAlerts sends a test message with settings that are not saved.
func (p *Pages) tryAlerts(ctx context.Context, draft settings.Values) view.SettingsResult {
	if draft.Alerts.AlertURL == nil {
		const text = "Give a webhook’s URL or mail addresses first."
		return view.SettingsResult{Tone: views.Bad, Field: settings.AlertURL, Text: text}
	}
	watch := clock.Start()
	if err := p.Monitor.TestChannel(ctx, draft.Alerts); err != nil {
		return view.SettingsResult{Tone: views.Bad, Text: "The test message was not taken: " + err.Error()}
	}
	took := watch.Elapsed().Round(time.Millisecond)
	return view.SettingsResult{Tone: views.Good, Text: fmt.Sprintf("A test message was taken in %s.", took)}
}

func (p *Pages) testAlerts(e *core.RequestEvent, sent sentSettings) error {
	return p.answerSettings(e, sent, p.tryAlerts(e.Request.Context(), sent.draft))
}

func (p *Pages) saveAlerts(e *core.RequestEvent, sent sentSettings) error {
	const saved = "The alert channel is saved."
	if sent.draft.Alerts.AlertURL == nil {
		return p.saveSettings(e, sent, "There is no alert channel. Alerts are shown on the status page, and logged.")
	}
	if sent.Untested {
		return p.saveSettings(e, sent, saved)
	}
	result := p.tryAlerts(e.Request.Context(), sent.draft)
	if result.Tone != views.Good {
		result.Failed = true
		result.Text = "Nothing was saved. " + result.Text
		return p.answerSettings(e, sent, result)
	}
	return p.saveSettings(e, sent, saved+" "+result.Text)
}
