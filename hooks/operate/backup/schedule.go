package backup

import (
	"errors"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/cron"
)

const mostKept = 1000

// These refuse a schedule.
var (
	ErrSchedule = errors.New("choose a schedule from the list")
	ErrKeep     = errors.New("the number of backups to keep must be from 1 to 1,000")
)

// Schedule makes backups by a cron expression in UTC, and keeps the latest so many. Give it the app of the
// request, which records the change in the audit trail.
func (s *Service) Schedule(app core.App, expression string, keep int) error {
	if err := CheckSchedule(expression, keep); err != nil {
		return err
	}
	return s.saveSchedule(app, expression, keep)
}

// CheckSchedule returns ErrSchedule, ErrKeep or nil.
func CheckSchedule(expression string, keep int) error {
	if _, err := cron.NewSchedule(expression); err != nil {
		return ErrSchedule
	}
	if keep < 1 || keep > mostKept {
		return ErrKeep
	}
	return nil
}

// Unschedule turns the schedule off.
func (s *Service) Unschedule(app core.App) error {
	return s.saveSchedule(app, "", app.Settings().Backups.CronMaxKeep)
}

func (s *Service) saveSchedule(app core.App, expression string, keep int) error {
	settings, err := app.Settings().Clone()
	if err != nil {
		return err
	}
	settings.Backups.Cron = expression
	settings.Backups.CronMaxKeep = keep
	if err := app.Save(settings); err != nil {
		return err
	}
	return s.store.ForgetDefaultBackupSchedule()
}
