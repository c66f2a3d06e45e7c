// Package backup makes backups of the data folder, and restores them.
package backup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/routine"
	"github.com/shirou/gopsutil/v4/disk"

	"onceover/hooks/access/audit"
	"onceover/hooks/operate/datafolder"
	"onceover/hooks/operate/jobs"
	"onceover/hooks/operate/replica"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// lastBackupFile is beside the database, not in it: no backup knows that it
// succeeded, so a restore would forget the very backup that it came from.
const lastBackupFile = "last_backup.json"

// cutShort is the failure of a backup or a restore that never ended.
const cutShort = "Onceover stopped before it was finished"

// notBackedUp lists the files that describe this data folder, and would be wrong in a restored copy.
var notBackedUp = []string{
	datafolder.LockFile, jobs.StrikesFile, replica.StateDir,
	lastBackupFile, lastRestoreFile, sqlite.DamageFile, unpackedDir, replacedDir,
}

// ErrBusy refuses a second backup or restore while one is under way.
var ErrBusy = errors.New("a backup, a restore or the check before one is under way; try again when it has finished")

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
	Checking  Activity = "check" // the dry run of a restore
)

// Service makes, lists and restores the backups of one data folder. It also stands in PocketBase's hooks, so
// those that the dashboard or its API begin are as safe for senders. It is safe for concurrent use.
type Service struct {
	app     core.App
	store   *store.Store
	dir     string
	suspend func() (resume func())
	usage   func(ctx context.Context, dir string) (*disk.UsageStat, error)

	pending atomic.Pointer[preview] // the dry run whose result nobody has taken yet

	mu          sync.Mutex
	last        LastBackup
	lastRestore LastRestore
	activity    Activity
	listing     listing
}

// New returns the backups of an app. suspend stops intake. Call it before a new period of up-time starts,
// since it corrects the last one after a backup that was cut short.
func New(app core.App, db *store.Store, suspend func() (resume func())) *Service {
	s := &Service{app: app, store: db, dir: app.DataDir(), suspend: suspend, usage: disk.UsageWithContext}
	s.last = readStateFile[LastBackup](filepath.Join(s.dir, lastBackupFile))
	s.lastRestore = readStateFile[LastRestore](filepath.Join(s.dir, lastRestoreFile))
	if last := s.last; last.Unfinished {
		_ = db.UnmarkRestored() // the store reports a failing disk itself
		last.Unfinished = false
		last.Failure = cutShort
		s.setLast(last)
	}
	return s
}

// Last returns how the latest backups went.
func (s *Service) Last() LastBackup {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last
}

func (s *Service) setLast(last LastBackup) {
	if err := writeStateFile(filepath.Join(s.dir, lastBackupFile), last); err != nil {
		slog.Warn("could not record the backup", "error", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = last
	s.listing = listing{}
}

// Activity returns what is under way.
func (s *Service) Activity() Activity {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.activity
}

type claimedKey struct{}

// claim reserves the right to work until release. It passes in the context to
// the hook that does the work, whose own claim then succeeds.
func (s *Service) claim(ctx context.Context, activity Activity) (claimed context.Context, release func(), err error) {
	if ctx.Value(claimedKey{}) != nil {
		return ctx, func() {}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.activity != Idle {
		return nil, nil, ErrBusy
	}
	s.activity = activity
	return context.WithValue(ctx, claimedKey{}, true), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.activity = Idle
	}, nil
}

// start runs work, which records its own result, in the background. A stop does not wait for it.
func (s *Service) start(activity Activity, work func(context.Context) error) error {
	ctx, release, err := s.claim(context.Background(), activity)
	if err == nil {
		routine.FireAndForget(func() {
			defer release()
			_ = work(ctx)
		})
	}
	return err
}

// StartBackup begins a backup. Status tells how it goes.
func (s *Service) StartBackup(ctx context.Context) error {
	name := "onceover_" + s.store.Clock.Now().UTC().Format("20060102_150405") + ".zip"
	err := s.start(BackingUp, func(ctx context.Context) error { return s.app.CreateBackup(ctx, name) })
	if err != nil {
		return err
	}
	s.record(ctx, store.AuditChange, "Began a backup", "")
	return nil
}

func (s *Service) record(ctx context.Context, kind store.AuditKind, action, subject string) {
	audit.Record(ctx, s.store, store.AuditEntry{Kind: kind, Action: action, Subject: subject})
}

// OnCreate is the OnBackupCreate hook.
func (s *Service) OnCreate(e *core.BackupEvent) error {
	// PocketBase mails every admin about a scheduled backup that fails. One that must wait is left to the job.
	scheduled := strings.HasPrefix(e.Name, scheduledPrefix)
	if scheduled && (s.Activity() != Idle || s.hold(e.Context).Reason != NotHeld) {
		return nil
	}
	_, release, err := s.claim(e.Context, BackingUp)
	if err != nil {
		return err
	}
	defer release()
	// If the folder was removed, a backup from the open files is the way to save the data.
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	started := s.store.Clock.Now()
	watch := clock.Start()
	last := s.Last()
	last.Unfinished = true
	s.setLast(last)
	err = s.create(e)
	if err != nil {
		last.Unfinished = false
		last.Failure = err.Error()
		slog.Error("the backup failed", "error", err)
	} else {
		last = LastBackup{At: started.UTC(), Name: e.Name}
		slog.Info("made a backup", "name", e.Name, "took", watch.Elapsed().Round(time.Millisecond))
	}
	s.setLast(last)
	return err
}

func (s *Service) create(e *core.BackupEvent) error {
	if err := s.checkFit(e.Context); err != nil {
		return err
	}
	// Files that are gone take no more writes, and are copied as they are.
	if s.store.CheckFiles() == nil {
		if err := s.store.Purge(e.Context); err != nil {
			return fmt.Errorf("clear erased words from the search index: %w", err)
		}
		if err := s.store.MarkRestored(); err != nil {
			return err
		}
		defer s.store.UnmarkRestored() //nolint:errcheck // the store reports a failing disk itself
	}
	e.Exclude = append(e.Exclude, notBackedUp...)
	// After a failure PocketBase leaves its copies, which hold on to the disk and
	// make every later backup fail.
	temp := filepath.Join(s.dir, core.LocalTempDirName)
	defer os.RemoveAll(temp)

	var beside worker.Group
	defer beside.Stop()
	beside.Go(func(ctx context.Context) {
		if err := s.store.CheckpointDuring(ctx); err != nil {
			slog.Warn("could not checkpoint during the backup", "error", err)
		}
	})
	beside.Go(func(ctx context.Context) { syncOften(ctx, filepath.Join(temp, databaseFile)) })
	return e.Next()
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
func (s *Service) checkFit(ctx context.Context) error {
	if s.store.Damage() != nil {
		return errors.New("the database is damaged, and copies of it would push out the good backups")
	}
	size, err := s.store.Size(ctx)
	if err != nil {
		return err
	}
	return s.checkRoom(ctx, 2*uint64(size.Used))
}

// checkRoom keeps a backup or a restore from filling the disk that senders' events need.
func (s *Service) checkRoom(ctx context.Context, need uint64) error {
	usage, err := s.usage(ctx, s.dir)
	if err == nil && usage.Free < need {
		err = fmt.Errorf("it needs %s of free disk and there is %s", humanize.Bytes(need), humanize.Bytes(usage.Free))
	}
	return err
}
