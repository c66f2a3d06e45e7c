package migrations

import (
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// What a destination's app needs of a connection.
func init() {
	m.Register(func(app core.App) error {
		destinations, err := app.FindCollectionByNameOrId("destinations")
		if err != nil {
			return err
		}
		destinations.Fields.Add(
			&core.NumberField{Name: "timeout_seconds", System: true, OnlyInt: true, Min: new(0.0), Max: new(600.0)},
			&core.JSONField{Name: "accept_statuses", System: true, MaxSize: 4 << 10},
			&core.TextField{Name: "ca", System: true, Max: 64 << 10},
		)
		if err := app.Save(destinations); err != nil {
			return err
		}
		return execute(`
			-- The status of the last answer, if that was a redirect which may have followed the work.
			ALTER TABLE outboxes ADD COLUMN redirect INTEGER NOT NULL DEFAULT 0;
		`)(app)
	}, irreversible)
}
