// Package source holds the sources in memory, the rules for saving one, and what an admin can do to one.
package source

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"onceover/hooks/event/filter"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// Source is a stored source with its preset and options resolved.
type Source struct {
	store.Source
	Preset  *preset.Preset
	Options preset.Options
	// ReferenceKeys are the keys that an admin has named as references.
	ReferenceKeys []wording.NamedKey

	limiter *rate.Limiter
	fetcher preset.Fetcher
}

// Resolve reads a stored source's preset and options.
func Resolve(row store.Source) (*Source, error) {
	kind, ok := preset.Find(row.PresetName)
	if !ok {
		return nil, fmt.Errorf("source %s has the unknown preset %q", row.Slug, row.PresetName)
	}
	source := &Source{Source: row, Preset: kind}
	if len(row.Wordings) > 0 {
		var own []wording.Own
		for _, w := range row.Wordings {
			own = append(own, wording.Own{Type: w.Type, Template: w.Template})
		}
		source.Preset = new(*kind)
		source.Preset.Wording = kind.WithOwn(own)
	}
	// An option from a later release may change the id or the check, so it cannot be passed over.
	options := json.NewDecoder(strings.NewReader(row.Options))
	options.DisallowUnknownFields()
	if err := options.Decode(&source.Options); err != nil {
		return nil, fmt.Errorf("read the options of source %s: %w", row.Slug, err)
	}
	source.ReferenceKeys, _ = wording.NamedKeys(source.Options.ReferenceKeys) // they were checked when they were saved
	return source, nil
}

// Lookup returns the source with a record id, or nil if there is none.
type Lookup func(id string) *Source

// IndexRules changes whenever the source's stored events would be indexed differently.
func (s *Source) IndexRules() string {
	return fmt.Sprintf("%s %q %q", s.PresetName, s.Options.ReferenceKeys, s.Options.SecretKeys)
}

// GoesToModel reports whether events of a type may go to the model.
func (s *Source) GoesToModel(eventType string) bool {
	return !s.SkipModel && filter.OfType(s.ModelTypes, eventType) == filter.Forward
}

// KeepsPresetLines reports whether the model leaves alone the lines that the preset writes for a type. It does
// unless the source lists the type, which merely leaving others out is not.
func (s *Source) KeepsPresetLines(eventType string) bool {
	return s.Preset.HasLines() && !slices.ContainsFunc(s.ModelTypes, func(pattern string) bool {
		return !strings.HasPrefix(pattern, "!") && wording.Covers(pattern, eventType)
	})
}

// Unchecked reports whether the source asks for no token or signature.
func (s *Source) Unchecked() bool {
	return s.Secret == "" && s.Preset.IsOpen(preset.Settings{Options: s.Options})
}

// NeedsSecret reports whether the source refuses everything until it is given a secret.
func (s *Source) NeedsSecret() bool { return s.Secret == "" && !s.Unchecked() }

// Open reports whether anyone who knows the URL can add events.
func (s *Source) Open() bool { return s.Unchecked() && !s.LocalOnly }

// Closed reports whether the source takes requests only from the same machine, having no other check.
func (s *Source) Closed() bool { return s.Unchecked() && s.LocalOnly }

// SettingUp reports whether the source was saved so recently that its sender may offer a key.
func (s *Source) SettingUp(now time.Time) bool { return now.Sub(s.UpdatedAt).Abs() < preset.SetUpTime }

// Settings returns what the preset checks a request with. An old secret that has expired by now is left out.
func (s *Source) Settings(now time.Time) preset.Settings {
	settings := preset.Settings{Options: s.Options, Fetcher: s.fetcher}
	if s.Secret != "" {
		settings.Secrets = []string{s.Secret}
		if s.Rotating(now) {
			settings.Secrets = append(settings.Secrets, s.PreviousSecret)
		}
	}
	return settings
}

// Credentials says what must be neither stored nor shown of a request to the source.
func (s *Source) Credentials() redact.Credentials {
	return s.Preset.Credentials(preset.Settings{Secrets: []string{s.Secret, s.PreviousSecret}, Options: s.Options})
}

// HideSecrets hides the source's own secrets, which a sender may put under any key.
func (s *Source) HideSecrets(text string) string {
	for _, secret := range []string{s.Secret, s.PreviousSecret, s.APIKey} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, redact.Hidden)
		}
	}
	return text
}
