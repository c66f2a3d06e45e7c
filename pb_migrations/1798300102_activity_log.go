package migrations

import (
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// Requests that were logged with their queries hold typed searches, invitation
// links and tokens, which would be in every later backup.
func init() {
	m.Register(func(app core.App) error {
		_, err := app.AuxDB().NewQuery(`DELETE FROM _logs WHERE data ->> 'type' = 'request' OR level < 0`).Execute()
		return err
	}, irreversible)
}
