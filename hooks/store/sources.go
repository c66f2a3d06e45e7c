package store

import (
	"cmp"
	"context"
	"time"

	"github.com/pocketbase/pocketbase/core"
)

// DefaultSlug is the source behind POST /webhook.
const DefaultSlug = "default"

// Source is a row of the sources collection. It holds secrets: never log it.
type Source struct {
	ID                    string
	Slug                  string
	Name                  string
	PresetName            string
	Secret                string
	PreviousSecret        string
	PreviousSecretExpires time.Time // zero: until an admin retires it
	APIKey                string    // the sender's, for catch-up
	Options               string    // the preset's options as JSON, or "null"
	SkipModel             bool
	ModelTypes            []string  // patterns of the types that may go to the model; none for all
	Wordings              []Wording // the active ones
	QuietMinutes          int       // alert after this long with no delivery; 0 never
	MaxPerMinute          int       // requests; 0 for no limit
	Archived              bool
	Answered              bool // a destination answers its requests
	LocalOnly             bool // the field open is false: with no secret, it takes requests only from the same machine
	CreatedAt, UpdatedAt  time.Time
	// SettingsAt is the last change to how requests are checked or read, which a new name is not.
	SettingsAt time.Time
	// MovedAt is when Slug last changed, from FormerSlug.
	MovedAt    time.Time
	FormerSlug string
}

// Title is what people call the source.
func (s Source) Title() string { return cmp.Or(s.Name, s.Slug) }

// Path is where the source's sender posts.
func (s Source) Path() string {
	if s.Slug == DefaultSlug {
		return "/webhook"
	}
	return "/webhook/" + s.Slug
}

// Rotating reports whether the previous secret is still accepted.
func (s Source) Rotating(now time.Time) bool {
	return s.PreviousSecret != "" && (s.PreviousSecretExpires.IsZero() || now.Before(s.PreviousSecretExpires))
}

// Sources returns every source, oldest first.
func (s *Store) Sources(ctx context.Context) ([]Source, error) {
	sources, err := all(ctx, s.reader, func(r *Source) []any {
		return []any{&r.ID, &r.Slug, &r.Name, &r.PresetName, &r.Secret, &r.PreviousSecret, when{&r.PreviousSecretExpires},
			&r.Options, &r.SkipModel, decoded[[]string]{&r.ModelTypes}, &r.QuietMinutes,
			&r.MaxPerMinute, &r.Archived, &r.LocalOnly, when{&r.CreatedAt}, when{&r.UpdatedAt},
			when{&r.SettingsAt}, when{&r.MovedAt}, &r.FormerSlug, &r.APIKey, &r.Answered}
	}, `SELECT id, slug, name, preset, secret, previous_secret, previous_secret_expires_at,
			coalesce(options, 'null'), skip_model, CAST(model_types AS TEXT), quiet_minutes, max_per_minute,
			archived, NOT open, created_at, updated_at,
			coalesce(nullif(settings_at, ''), created_at), moved_at, coalesce(former_slug, ''), api_key,
			EXISTS (SELECT 1 FROM destinations d WHERE d.source = sources.id AND d.answers)
		FROM sources LEFT JOIN source_changes ON source = id ORDER BY created_at, slug`)
	for i := 0; i < len(sources) && err == nil; i++ {
		sources[i].Wordings, err = s.ActiveWordings(ctx, sources[i].ID)
	}
	return sources, err
}

// SourceChange is what one save of a source changed.
type SourceChange struct {
	SourceID string
	At       time.Time
	// Settings is true for a change to how requests are checked or read.
	Settings bool
	// Secret and PreviousSecret say which field each of the two was in before: "secret", "previous_secret" or none.
	Secret, PreviousSecret string
	FormerSlug             string // empty unless the slug changed
}

// NoteSourceChange dates a change, in the transaction that saved it. A secret's last use moves with it.
func NoteSourceChange(txApp core.App, change SourceChange) error {
	_, err := executorOf(txApp).Exec(`
		INSERT INTO source_changes (source, settings_at) SELECT ?1, ?2 WHERE ?3
			ON CONFLICT DO UPDATE SET settings_at = ?2;
		INSERT INTO source_changes (source, moved_at, former_slug) SELECT ?1, ?2, ?4 WHERE ?4 != ''
			ON CONFLICT DO UPDATE SET moved_at = ?2, former_slug = ?4;
		UPDATE source_totals SET
			secret_used_at = CASE ?5 WHEN 'secret' THEN secret_used_at
				WHEN 'previous_secret' THEN previous_secret_used_at ELSE 0 END,
			previous_secret_used_at = CASE ?6 WHEN 'secret' THEN secret_used_at
				WHEN 'previous_secret' THEN previous_secret_used_at ELSE 0 END
		WHERE source = ?1`,
		change.SourceID, date(change.At), change.Settings, change.FormerSlug, change.Secret, change.PreviousSecret)
	return err
}
