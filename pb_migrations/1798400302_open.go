package migrations

import (
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// A source with no secret takes requests from other machines only if it is open. Every source was, and stays
// so, but for a default source that no sender has used.
func init() {
	m.Register(func(app core.App) error {
		sources, err := app.FindCollectionByNameOrId("sources")
		if err != nil {
			return err
		}
		sources.Fields.Add(&core.BoolField{Name: "open", System: true})
		if err := app.Save(sources); err != nil {
			return err
		}
		return execute(`
			UPDATE sources SET open = TRUE
			WHERE slug != 'default' OR id IN (SELECT source FROM source_totals WHERE events + deleted_events > 0);

			ALTER TABLE held_requests ADD COLUMN local INTEGER NOT NULL DEFAULT 0; -- it came from the same machine
		`)(app)
	}, irreversible)
}
