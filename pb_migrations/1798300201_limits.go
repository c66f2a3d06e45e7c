package migrations

import (
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// A source's rate limit, and what is needed to tell a wait or a gap in time from a wrong clock.
func init() {
	m.Register(func(app core.App) error {
		sources, err := app.FindCollectionByNameOrId("sources")
		if err != nil {
			return err
		}
		sources.Fields.Add(&core.NumberField{Name: "max_per_minute", System: true, OnlyInt: true, Min: new(0.0), Max: new(1e7)})
		if err := app.Save(sources); err != nil {
			return err
		}
		return execute(`
			ALTER TABLE uptime ADD COLUMN clock_confirmed INTEGER NOT NULL DEFAULT 0; -- by an admin, during this stretch
			ALTER TABLE model_wait ADD COLUMN saved_at INTEGER NOT NULL DEFAULT 0;
		`)(app)
	}, irreversible)
}
