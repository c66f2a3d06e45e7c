// Package backup makes backups of the data folder, and restores them.
package backup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/routine"
	"github.com/shirou/gopsutil/v4/disk"

	"onceover/hooks/operate/datafolder"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// lastBackupFile is beside the database, not in it: no backup knows that it
// succeeded, so a restore would forget the very backup that it came from.
const lastBackupFile = "last_backup.json"

// notBackedUp lists the files that describe this data folder, and would be wrong in a restored copy.
var notBackedUp = []string{datafolder.LockFile, lastBackupFile, lastRestoreFile, sqlite.DamageFile, unpackedDir, replacedDir}

// ErrBusy refuses a second backup or restore while one is under way.
var ErrBusy = errors.New("a backup or a restore is under way; try again when it has finished")

// LastBackup is how the latest backups of a data folder went.
type LastBackup struct {
	At   time.Time `json:"at"` // when the latest good one began; zero with none
	Name string    `json:"name"`
	// Failure is why the latest try failed, or empty when it did not.
	Failure string `json:"failure,omitempty"`
	// Unfinished is set during a try, so a start that finds it knows that one was cut short.
	Unfinished bool `json:"unfinished,omitempty"`
}

// Activity is what is being done with backups.
type Activity string

// The activities. Only one runs at a time.
const (
	Idle      Activity = ""
	BackingUp Activity = "backup"
	Restoring Activity = "restore"
)

// Service makes PocketBase's backups and restores safe for senders and their
// events. It is safe for concurrent use.
type Service struct {
	app     core.App
	store   *store.Store
	dir     string
	suspend func() (resume func())
	usage   func(ctx context.Context, dir string) (*disk.UsageStat, error)

	mu          sync.Mutex
	last        LastBackup
	lastRestore LastRestore
	activity    Activity
	listing     listing
}

// New returns the backups of an app. suspend stops intake. Call it before StartUptime.
func New(app core.App, s *store.Store, suspend func() (resume func())) *Service {
	b := &Service{app: app, store: s, dir: app.DataDir(), suspend: suspend, usage: disk.UsageWithContext}
	b.last = readStateFile[LastBackup](filepath.Join(b.dir, lastBackupFile))
	b.lastRestore = readStateFile[LastRestore](filepath.Join(b.dir, lastRestoreFile))
	if last := b.last; last.Unfinished {
		_ = s.UnmarkRestored() // the store reports a failing disk itself
		last.Unfinished, last.Failure = false, "Onceover stopped before it was finished"
		b.setLast(last)
	}
	return b
}

// Last returns how the latest backups went.
func (b *Service) Last() LastBackup {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.last
}

func (b *Service) setLast(last LastBackup) {
	if err := writeStateFile(filepath.Join(b.dir, lastBackupFile), last); err != nil {
		slog.Warn("could not record the backup", "error", err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.last, b.listing = last, listing{}
}

// Activity returns what is under way.
func (b *Service) Activity() Activity {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.activity
}

type claimedKey struct{}

// claim reserves the right to work until release. It passes in the context to
// the hook that does the work, whose own claim then succeeds.
func (b *Service) claim(ctx context.Context, activity Activity) (claimed context.Context, release func(), err error) {
	if ctx.Value(claimedKey{}) != nil {
		return ctx, func() {}, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.activity != Idle {
		return nil, nil, ErrBusy
	}
	b.activity = activity
	return context.WithValue(ctx, claimedKey{}, true), func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.activity = Idle
	}, nil
}

// start runs work, which records its own result, in the background. A stop does not wait for it.
func (b *Service) start(activity Activity, work func(context.Context) error) error {
	ctx, release, err := b.claim(context.Background(), activity)
	if err == nil {
		routine.FireAndForget(func() {
			defer release()
			_ = work(ctx)
		})
	}
	return err
}

// StartBackup begins a backup. Status tells how it goes.
func (b *Service) StartBackup() error {
	name := "onceover_" + b.store.Clock.Now().UTC().Format("20060102_150405") + ".zip"
	return b.start(BackingUp, func(ctx context.Context) error { return b.app.CreateBackup(ctx, name) })
}

// Create is the OnBackupCreate hook.
func (b *Service) Create(e *core.BackupEvent) error {
	_, release, err := b.claim(e.Context, BackingUp)
	if err != nil {
		return err
	}
	defer release()
	// If the folder was removed, a backup from the open files is the way to save the data.
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return err
	}
	started, last := b.store.Clock.Now(), b.Last()
	last.Unfinished = true
	b.setLast(last)
	if err = b.create(e); err != nil {
		last.Failure, last.Unfinished = err.Error(), false
		slog.Error("the backup failed", "error", err)
	} else {
		last = LastBackup{At: started.UTC(), Name: e.Name}
		slog.Info("made a backup", "name", e.Name, "took", b.store.Clock.Now().Sub(started).Round(time.Millisecond))
	}
	b.setLast(last)
	return err
}

func (b *Service) create(e *core.BackupEvent) error {
	if err := b.checkFit(e.Context); err != nil {
		return err
	}
	// Files that are gone take no more writes, and are copied as they are.
	if b.store.CheckFiles() == nil {
		if err := b.store.Purge(e.Context); err != nil {
			return fmt.Errorf("clear erased words from the search index: %w", err)
		}
		if err := b.prepareCopy(); err != nil {
			return err
		}
		defer b.store.UnmarkRestored() //nolint:errcheck // the store reports a failing disk itself
	}
	e.Exclude = append(e.Exclude, notBackedUp...)
	// After a failure PocketBase leaves its copies, which hold on to the disk and
	// make every later backup fail.
	temp := filepath.Join(b.dir, core.LocalTempDirName)
	defer os.RemoveAll(temp)

	var aside worker.Group
	defer aside.Stop()
	aside.Go(func(ctx context.Context) {
		if err := b.store.CheckpointDuring(ctx); err != nil {
			slog.Warn("could not checkpoint during the backup", "error", err)
		}
	})
	aside.Go(func(ctx context.Context) { syncOften(ctx, filepath.Join(temp, databaseFile)) })
	return e.Next()
}

// prepareCopy makes the writes that every backup must hold, just before the copy starts.
func (b *Service) prepareCopy() error {
	return b.store.MarkRestored()
}

// syncOften flushes a file while it grows. SQLite would flush the whole copy at
// its end, and every sender's own sync would queue behind that.
func syncOften(ctx context.Context, path string) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
		}
		if file, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil { // it exists for only part of a backup
			_ = file.Sync() // SQLite's own sync decides whether the copy is good
			file.Close()
		}
	}
}

// checkFit refuses a backup that would do harm. It takes a copy of the database
// and that copy's archive, which is as large when the bodies do not compress.
func (b *Service) checkFit(ctx context.Context) error {
	if b.store.Damage() != nil {
		return errors.New("the database is damaged, and copies of it would push out the good backups")
	}
	size, err := b.store.Size(ctx)
	if err != nil {
		return err
	}
	return b.checkRoom(ctx, 2*uint64(size.Used))
}

// checkRoom keeps a backup or a restore from filling the disk that senders' events need.
func (b *Service) checkRoom(ctx context.Context, need uint64) error {
	usage, err := b.usage(ctx, b.dir)
	if err == nil && usage.Free < need {
		err = fmt.Errorf("it needs %s of free disk and there is %s", humanize.Bytes(need), humanize.Bytes(usage.Free))
	}
	return err
}
