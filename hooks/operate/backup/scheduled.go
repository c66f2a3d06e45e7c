package backup

import (
	"context"
	"time"

	"github.com/pocketbase/pocketbase/tools/cron"
	"github.com/pocketbase/pocketbase/tools/routine"

	"onceover/hooks/operate/datafolder"
	"onceover/hooks/platform/worker"
)

const (
	// PocketBase makes the scheduled backups in this job, under names with this prefix, and deletes the oldest.
	scheduledJob    = "__pbAutoBackup__"
	scheduledPrefix = "@auto_pb_backup_"

	// A backup is missed once its time is this long past. After a start, one that failed waits as long.
	missedAfter = 2 * time.Minute
	// longestMiss covers a monthly schedule.
	longestMiss = 32 * 24 * time.Hour
	// retryGap is the least time between two tries to make up for a missed backup.
	retryGap = time.Hour
)

// HoldReason is why a schedule makes no backup, although nothing has failed.
type HoldReason int

// The reasons.
const (
	NotHeld HoldReason = iota
	// NoEvents keeps an inbox that has just been set up from pushing out the backups that it is to recover from.
	NoEvents
	// NoRoom holds only the schedule that a new inbox is given. For one that an admin chose, it is a failure.
	NoRoom
)

// Hold says why a schedule waits.
type Hold struct {
	Reason     HoldReason
	Need, Free uint64 // in bytes, with NoRoom
}

// hold holds nothing back on an error, so that the backup is tried and its failure reported.
func (s *Service) hold(ctx context.Context) Hold {
	if end, err := s.store.LogEnd(ctx); err == nil && end == 0 {
		return Hold{Reason: NoEvents}
	}
	given, err := s.store.DefaultBackupSchedule(ctx)
	if err != nil || given != s.app.Settings().Backups.Cron {
		return Hold{}
	}
	size, sizeErr := s.store.Size(ctx)
	usage, usageErr := s.usage(ctx, s.dir)
	if sizeErr != nil || usageErr != nil {
		return Hold{}
	}
	// Nobody asked for this backup, so it must not even bring the disk near to full.
	if need := 2*uint64(size.Used) + datafolder.Reserve(usage.Total); usage.Free < need {
		return Hold{Reason: NoRoom, Need: need, Free: usage.Free}
	}
	return Hold{}
}

// Job makes up for a scheduled backup that was missed: the host was asleep or stopped, or the backup
// was held or failed.
func (s *Service) Job() worker.Job {
	clock := &s.store.Clock
	var notBefore time.Duration // monotonic
	if s.Last().Failure != "" {
		notBefore = clock.Monotonic() + missedAfter // it may be what stopped the process
	}
	return worker.Step("missed backups", worker.Yielding, func(ctx context.Context) (time.Time, error) {
		if clock.Monotonic() < notBefore || s.Activity() != Idle {
			return time.Time{}, nil
		}
		missed, err := s.missed(ctx)
		if err != nil || !missed || s.hold(ctx).Reason != NotHeld {
			return time.Time{}, err
		}
		notBefore = clock.Monotonic() + retryGap
		for _, job := range s.app.Cron().Jobs() {
			if job.Id() == scheduledJob {
				routine.FireAndForget(job.Run) // it records its own result, and a stop does not wait for it
			}
		}
		return time.Time{}, nil
	})
}

// missed reports whether the schedule has come due since the last good backup, or else since the first start.
func (s *Service) missed(ctx context.Context) (bool, error) {
	expression := s.app.Settings().Backups.Cron
	if expression == "" {
		return false, nil
	}
	schedule, err := cron.NewSchedule(expression)
	if err != nil {
		return false, err
	}
	now := s.store.Clock.Now().UTC()
	since := s.Last().At
	if since.IsZero() || since.After(now) {
		if since, err = s.store.FirstStart(ctx); err != nil {
			return false, err
		}
	}
	minute := now.Add(-missedAfter).Truncate(time.Minute)
	for ; minute.After(since) && now.Sub(minute) < longestMiss; minute = minute.Add(-time.Minute) {
		if schedule.IsDue(cron.NewMoment(minute)) {
			return true, nil
		}
	}
	return false, nil
}
