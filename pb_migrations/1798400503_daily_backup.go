package migrations

import (
	"github.com/pocketbase/pocketbase/core"
	m "github.com/pocketbase/pocketbase/migrations"
)

// A new inbox makes a daily backup and keeps three. One that has been served before keeps its choice.
func init() {
	m.Register(func(app core.App) error {
		if err := execute(`CREATE TABLE default_backup_schedule (cron TEXT NOT NULL)`)(app); err != nil {
			return err
		}
		var served bool
		if err := app.DB().NewQuery(`SELECT EXISTS (SELECT 1 FROM uptime)`).Row(&served); err != nil || served {
			return err
		}
		const daily = "0 3 * * *"
		settings := app.Settings()
		settings.Backups.Cron = daily
		settings.Backups.CronMaxKeep = 3
		if err := app.Save(settings); err != nil {
			return err
		}
		return execute(`INSERT INTO default_backup_schedule VALUES ('` + daily + `')`)(app)
	}, irreversible)
}
