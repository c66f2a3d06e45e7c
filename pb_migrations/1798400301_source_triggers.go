package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// The rules for saving a source now note its changes.
func init() {
	m.Register(execute(`
		DROP TRIGGER sources_rotate;
		DROP TRIGGER sources_new_secret;
		DROP TRIGGER sources_note_settings;
		DROP TRIGGER sources_note_move;
	`), irreversible)
}
