package store

import "context"

// DefaultBackupSchedule is the cron expression that this inbox was given when it was new. It is
// empty for an upgraded inbox, and once an admin has chosen a schedule.
func (s *Store) DefaultBackupSchedule(ctx context.Context) (string, error) {
	return one(ctx, s.reader, value[string], `SELECT coalesce(max(cron), '') FROM default_backup_schedule`)
}

// ForgetDefaultBackupSchedule records that an admin has chosen one.
func (s *Store) ForgetDefaultBackupSchedule() error {
	_, err := s.exec(`DELETE FROM default_backup_schedule`)
	return err
}
