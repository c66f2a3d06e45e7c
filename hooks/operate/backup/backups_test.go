package backup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/shirou/gopsutil/v4/disk"

	"onceover/hooks/operate/uptime"
	"onceover/hooks/store/storetest"
)

func TestCommitsDoNotCheckpointDuringABackupAndDoAfterIt(t *testing.T) {
	t.Parallel()
	f := storetest.New(t)
	threshold := func() (pages int) {
		f.Must(f.App.NonconcurrentDB().NewQuery(`PRAGMA wal_autocheckpoint`).Row(&pages))
		return pages
	}
	before := threshold()
	f.App.OnBackupCreate().BindFunc(New(f.App, f.Store, nil).OnCreate)
	f.App.OnBackupCreate().BindFunc(func(e *core.BackupEvent) error {
		for deadline := time.Now().Add(time.Minute); threshold() != 0; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				return errors.New("commits still checkpoint")
			}
		}
		return e.Next()
	})
	f.Must(f.App.CreateBackup(context.Background(), ""))
	if after := threshold(); after != before {
		t.Errorf("commits checkpoint at %d pages, and did at %d", after, before)
	}
}

func TestAFailedBackupIsRememberedAndLeavesNothingInTheWay(t *testing.T) {
	t.Parallel()
	f := storetest.New(t)
	dir := f.App.DataDir()
	f.App.OnBackupCreate().BindFunc(New(f.App, f.Store, nil).OnCreate)
	remembered := func() LastBackup { return New(f.App, f.Store, nil).Last() }
	f.Must(f.App.CreateBackup(t.Context(), "first.zip"))

	f.Must(os.MkdirAll(filepath.Join(dir, core.LocalTempDirName), 0o700))
	f.Must(os.WriteFile(filepath.Join(dir, core.LocalTempDirName, "data.db"), []byte("half a copy"), 0o600))
	err := f.App.CreateBackup(t.Context(), "second.zip")
	if last := remembered(); err == nil || last.Failure != err.Error() || last.Name != "first.zip" || last.At.IsZero() {
		t.Fatalf("got %+v after the error %v", last, err)
	}

	f.Must(f.App.CreateBackup(t.Context(), "third.zip"))
	if last := remembered(); last.Failure != "" || last.Name != "third.zip" {
		t.Errorf("got %+v", last)
	}
}

func TestABackupThatAKillCutsShortIsAFailureAndNoRestore(t *testing.T) {
	t.Parallel()
	f := storetest.New(t)
	beats, err := uptime.Start(f.Store)
	f.Must(err)
	f.App.OnBackupCreate().BindFunc(New(f.App, f.Store, nil).OnCreate)
	f.App.OnBackupCreate().BindFunc(func(*core.BackupEvent) error {
		f.Clock.Advance(10 * time.Second) // time for a heartbeat
		_, _, err := beats.Job().Claim(t.Context())
		f.Must(err)
		f.ExpectRows(1, `uptime WHERE ended_by = 'restore'`) // what the copy would hold

		if last := New(f.App, f.Store, nil).Last(); !strings.Contains(last.Failure, "before it was finished") {
			t.Errorf("the next start would find %+v", last)
		}
		f.ExpectRows(0, `uptime WHERE ended_by = 'restore'`)
		return nil
	})
	f.Must(f.App.CreateBackup(t.Context(), ""))
}

func TestABackupThatCouldFillTheDiskIsRefused(t *testing.T) {
	t.Parallel()
	f := storetest.New(t)
	size, err := f.Size(t.Context())
	f.Must(err)
	free := 2*uint64(size.Used) - 1
	backups := New(f.App, f.Store, nil)
	backups.usage = func(context.Context, string) (*disk.UsageStat, error) { return &disk.UsageStat{Free: free}, nil }
	f.App.OnBackupCreate().BindFunc(backups.OnCreate)

	err = f.App.CreateBackup(t.Context(), "refused.zip")
	written, _ := filepath.Glob(filepath.Join(f.App.DataDir(), core.LocalBackupsDirName, "*"))
	if err == nil || !strings.Contains(backups.Last().Failure, "of free disk") || len(written) > 0 {
		t.Fatalf("got %v, %+v and the files %v", err, backups.Last(), written)
	}
	free++
	f.Must(f.App.CreateBackup(t.Context(), "fits.zip"))
}
