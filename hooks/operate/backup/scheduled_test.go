package backup

import (
	"context"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/disk"

	"onceover/hooks/operate/uptime"
	"onceover/hooks/store/storetest"
)

// scheduledInbox is a new inbox that was first started at noon, on a disk of 100 GB.
type scheduledInbox struct {
	*storetest.DB
	backups *Service
	free    uint64
}

func newScheduledInbox(t *testing.T) *scheduledInbox {
	in := &scheduledInbox{DB: storetest.New(t), free: 50e9}
	in.Clock.Set(time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC))
	_, err := uptime.Start(in.Store)
	in.Must(err)
	in.backups = New(in.App, in.Store, nil)
	in.backups.usage = func(context.Context, string) (*disk.UsageStat, error) {
		return &disk.UsageStat{Free: in.free, Total: 100e9}, nil
	}
	in.App.OnBackupCreate().BindFunc(in.backups.OnCreate)
	return in
}

func TestTheDefaultScheduleWaitsForEventsAndRoomAndAChosenOneFails(t *testing.T) {
	t.Parallel()
	in := newScheduledInbox(t)
	expect := func(reason HoldReason, archives int, failed bool) {
		t.Helper()
		err := in.App.CreateBackup(t.Context(), scheduledPrefix+"x.zip")
		s := in.backups.Status(t.Context())
		if s.Hold.Reason != reason || len(s.Archives) != archives || (s.Last.Failure != "") != failed || (err != nil) != failed {
			t.Fatalf("got %+v and %v", s, err)
		}
	}
	expect(NoEvents, 0, false)
	in.Add(in.Arrival("a"))
	in.free = 2e9 // room for the backup, but the disk would then be nearly full
	expect(NoRoom, 0, false)
	in.free = 3e9
	expect(NotHeld, 1, false)

	in.free = 1000
	expect(NoRoom, 1, false)
	in.Must(in.backups.Schedule(in.App, "0 3 * * *", 3))
	expect(NotHeld, 1, true)
}

func TestABackupIsMissedOnlyOnceItsTimeHasPassedWithoutOne(t *testing.T) {
	t.Parallel()
	in := newScheduledInbox(t)
	expect := func(day, hour, minute int, want bool) {
		t.Helper()
		in.Clock.Set(time.Date(2030, 1, day, hour, minute, 1, 0, time.UTC))
		if missed, err := in.backups.missed(t.Context()); missed != want || err != nil {
			t.Errorf("at %v: missed is %v: %v", in.Clock.Now(), missed, err)
		}
	}
	expect(1, 23, 0, false)
	expect(2, 3, 1, false) // the schedule itself is making it
	expect(2, 3, 2, true)
	expect(9, 1, 0, true)
	in.Must(in.App.CreateBackup(t.Context(), "by_hand.zip"))
	expect(9, 2, 59, false)
	expect(9, 8, 0, true)
	expect(5, 8, 0, true) // the last one is dated by a clock that was ahead
	in.Must(in.backups.Unschedule(in.App))
	expect(20, 8, 0, false)
}
