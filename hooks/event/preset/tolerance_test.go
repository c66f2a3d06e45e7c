package preset_test

import (
	"net/http"
	"testing"
	"time"

	"onceover/hooks/event/preset"
)

// lastRetry is when a timed sender's last retry comes. It is 0 for one that signs each try afresh.
var lastRetry = map[string]time.Duration{
	"calendly": 24 * time.Hour, "discord": 10 * time.Minute, "linear": 7*time.Hour + time.Minute,
	"mailchimp": 75 * time.Minute, "mailgun": 8 * time.Hour, "monday": 30 * time.Minute, "sendgrid": 24 * time.Hour,
	"twitch": 9 * time.Minute, "zendesk": 59 * time.Minute, "zoom": 85 * time.Minute,

	"bigcommerce": 0, "gitlab": 0, "grafana": 0, "hubspot": 0, "paddle": 0, "slack": 0, "standard-webhooks": 0, "stripe": 0,
}

func TestTheToleranceCoversARetryThatIsNotSignedAfresh(t *testing.T) {
	for _, p := range preset.All() {
		t.Run(p.Name, func(t *testing.T) {
			after, listed := lastRetry[p.Name]
			equal(t, "it is timed", p.Timed(), listed)
			s := exampleSource(t, p)
			example, _ := p.Example(preset.Example{Now: now})
			retry := s.signOwn(t, example)
			retry.Now = now.Add(after)
			s.accept(t, retry)
		})
	}
}

func TestAToleranceIsHonouredOrRefused(t *testing.T) {
	for _, p := range preset.All() {
		if p.HasRules() {
			continue
		}
		t.Run(p.Name, func(t *testing.T) {
			s := exampleSource(t, p)
			s.settings.Options.Tolerance = "72h"
			equal(t, "it is taken", p.CheckOptions(s.settings.Options) == nil, p.Timed())
			if !p.Timed() {
				return
			}
			example, _ := p.Example(preset.Example{Now: now})
			if p.Name == "gitlab" { // which otherwise sends its token
				example.Header.Set("Webhook-Signature", "v1,old")
				s.key = secret
				s.settings.Secrets = []string{secret}
			}
			late := s.signOwn(t, example)
			late.Now = now.Add(71 * time.Hour)
			s.accept(t, late)
			late.Now = now.Add(73 * time.Hour)
			s.refuse(t, late, http.StatusUnauthorized, preset.KindTimestamp, "clock")
			s.settings.Options.Tolerance = "off"
			s.accept(t, late)
		})
	}
}
