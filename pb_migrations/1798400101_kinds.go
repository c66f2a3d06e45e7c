package migrations

import (
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// A destination's format becomes text, so that a new kind needs no migration. Starting a backfill, and the entries
// of forwards that need attention, move from triggers into the code.
func init() {
	m.Register(func(app core.App) error {
		destinations, err := app.FindCollectionByNameOrId("destinations")
		if err != nil {
			return err
		}
		// Under the same id the field keeps its column. Validation would refuse any change of type.
		id := destinations.Fields.GetByName("format").GetId()
		destinations.Fields.Add(&core.TextField{Id: id, Name: "format", System: true, Max: 64})
		if err := app.SaveNoValidate(destinations); err != nil {
			return err
		}
		return execute(`
			ALTER TABLE forward_tries ADD COLUMN delivered INTEGER NOT NULL DEFAULT 0;

			DROP TRIGGER forwards_open_attention;
			DROP TRIGGER forwards_close_attention;
			DROP TRIGGER forwards_delete_attention;

			-- Every destination has its row of totals, with its cursor at the end of the log.
			DROP TRIGGER destinations_open_outbox;
			CREATE TRIGGER destinations_add_outbox AFTER INSERT ON destinations BEGIN
				INSERT INTO outboxes (destination, routed)
				VALUES (new.id, max((SELECT coalesce(max(seq), 0) FROM events), (SELECT seq FROM cursors WHERE name = 'deleted')));
			END;
		`)(app)
	}, irreversible)
}
