package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// The entries that everybody sees, so that a viewer's list never walks past a destination's given-up forwards.
func init() {
	m.Register(execute(`CREATE INDEX attention_shared ON attention (state, seq, source) WHERE kind != 'forward'`), irreversible)
}
