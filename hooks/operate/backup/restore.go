package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/archive"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
)

// A restore has two halves. The running server unpacks the backup, checks it,
// notes what to swap and starts over. The new process makes the swap before it
// opens the database. PocketBase's own swap checks nothing, and deletes the old files.
const (
	lastRestoreFile = "last_restore.json"
	unpackedDir     = ".restore"
	// pageDelay gives the page that announces a restore time to load before the server starts over.
	pageDelay = time.Second
)

// LastRestore is how the latest restore went.
type LastRestore struct {
	At   time.Time `json:"at"` // zero with none
	Name string    `json:"name"`
	// Failure is why the data was left as it was, or empty.
	Failure string `json:"failure,omitempty"`
	Swap    *swap  `json:"swap,omitempty"` // between the two halves
}

// StartRestore begins to restore an archive. Status tells how it goes. It may return store.ErrNotFound or [ErrBusy].
func (s *Service) StartRestore(ctx context.Context, name string) error {
	if _, err := s.Find(ctx, name); err != nil {
		return err
	}
	err := s.start(Restoring, func(ctx context.Context) error {
		time.Sleep(pageDelay)
		return s.app.RestoreBackup(ctx, name)
	})
	if err != nil {
		return err
	}
	s.record(ctx, store.AuditRestore, "Began to restore the backup", name)
	return nil
}

// StartPutBack is StartRestore for a database that a restore replaced.
func (s *Service) StartPutBack(ctx context.Context, id string) error {
	replaced, err := s.FindReplaced(id)
	if err != nil {
		return err
	}
	err = s.start(Restoring, func(ctx context.Context) error {
		time.Sleep(pageDelay)
		return s.restore(ctx, replaced.folder(), replaced.folder(), func() error { return nil })
	})
	if err != nil {
		return err
	}
	s.record(ctx, store.AuditRestore, "Began to put back a replaced database", id)
	return nil
}

// OnRestore is the OnBackupRestore hook, so the page, the dashboard and the API all end here.
func (s *Service) OnRestore(e *core.BackupEvent) error {
	_, release, err := s.claim(e.Context, Restoring)
	if err != nil {
		return err
	}
	defer release()
	defer os.RemoveAll(filepath.Join(s.dir, unpackedDir))
	// PocketBase allows ten minutes, which is too little to check a large database.
	ctx := context.WithoutCancel(e.Context)
	return s.restore(ctx, e.Name, unpackedDir, func() error { return s.unpack(ctx, e.Name) })
}

// restore swaps in the folder from, which fill makes. Senders get 503 throughout,
// since their events would go to the database that is about to be replaced. When
// all goes well it never returns.
func (s *Service) restore(ctx context.Context, name, from string, fill func() error) (err error) {
	slog.Warn("restoring a backup; senders get 503 until it is done", "name", name)
	resume := s.suspend()
	defer resume()
	path := filepath.Join(s.dir, lastRestoreFile)
	note := LastRestore{At: s.store.Clock.Now().UTC(), Name: name, Failure: cutShort}
	defer func() {
		if err == nil {
			return
		}
		slog.Error("the restore failed; the data is as it was", "error", err)
		note.Failure = err.Error()
		note.Swap = nil
		audited := s.store.AddAudit(restoreEntry("Could not restore", name))
		if err := errors.Join(audited, writeStateFile(path, note)); err != nil {
			slog.Warn("could not record the restore", "error", err)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.lastRestore = note
	}()
	if runtime.GOOS == "windows" {
		return errors.New("on Windows, stop Onceover and unpack the backup into a new data folder")
	}
	if err := writeStateFile(path, note); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	if err := Verify(ctx, filepath.Join(s.dir, from)); err != nil {
		return err
	}
	if err := s.rehearse(ctx, name, filepath.Join(s.dir, from)); err != nil {
		return fmt.Errorf("this release cannot start on its database: %w", err)
	}
	note.Failure = ""
	note.Swap = &swap{From: from, Keep: newReplaced(s.store.Clock.Now()).folder()}
	if err := writeStateFile(path, note); err != nil {
		return err
	}
	return s.app.Restart()
}

func (s *Service) unpack(ctx context.Context, name string) error {
	dir := filepath.Join(s.dir, unpackedDir)
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	path := filepath.Join(s.dir, core.LocalBackupsDirName, filepath.Base(name))
	if s.app.Settings().Backups.S3.Enabled {
		path = filepath.Join(dir, ".download")
		defer os.Remove(path)
		if err := s.download(ctx, name, path); err != nil {
			return fmt.Errorf("it could not be downloaded: %w", err)
		}
	}
	contents, err := zip.OpenReader(path)
	if err != nil {
		return fmt.Errorf("it cannot be read: %w", err)
	}
	defer contents.Close()
	var size uint64
	for _, file := range contents.File {
		size += file.UncompressedSize64
	}
	if err := s.checkRoom(ctx, size); err != nil {
		return err
	}
	if err := archive.Extract(path, dir); err != nil {
		return fmt.Errorf("it cannot be unpacked: %w", err)
	}
	// The activity log stays as it is, so the archive's need not be sound.
	return removeDatabase(filepath.Join(dir, "auxiliary.db"))
}

func (s *Service) download(ctx context.Context, name, path string) error {
	return s.withStorage(ctx, func(storage *filesystem.System) error {
		from, err := storage.GetReader(name)
		if err != nil {
			return err
		}
		defer from.Close()
		if err := s.checkRoom(ctx, uint64(from.Size())); err != nil {
			return err
		}
		to, err := os.Create(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(to, from)
		return errors.Join(err, to.Close())
	})
}

// rehearse starts on a folder as the next process will, migrations included, and readies it for the swap.
func (s *Service) rehearse(ctx context.Context, name, dir string) (err error) {
	config := core.BaseAppConfig{DataDir: dir, DBConnect: sqlite.Connect, EncryptionEnv: s.app.EncryptionEnv()}
	app := core.NewBaseApp(config)
	defer func() {
		// Only terminating ends PocketBase's watcher of the folder.
		closed := app.OnTerminate().Trigger(&core.TerminateEvent{App: app}, func(e *core.TerminateEvent) error {
			return e.App.ClearBootstrap()
		})
		err = errors.Join(err, closed, syncPath(filepath.Join(dir, databaseFile)), syncPath(dir))
		// The swap takes data.db alone. Closing folds the log into it, unless the disk is full or the file is in use.
		if err == nil && exists(filepath.Join(dir, databaseFile+"-wal")) {
			err = errors.New("its write-ahead log could not be folded in")
		}
	}()
	if err := app.Bootstrap(); err != nil {
		return err
	}
	if err := app.RunAllMigrations(); err != nil {
		return err
	}
	restored := store.New(app)
	if _, err := restored.Sources(ctx); err != nil {
		return err
	}
	if err := s.store.KeepEndedSessions(ctx, restored); err != nil {
		slog.Warn("sessions that were signed out since the backup are valid again", "error", err)
	}
	copied := s.store.EachAudit(ctx, store.AuditFilter{}, restored.AddAudit)
	if err := errors.Join(copied, restored.AddAudit(restoreEntry("Restored", name))); err != nil {
		slog.Warn("the audit trail may lack what was done since the backup", "error", err)
	}
	// Alerts are about the present: the backup's own would be announced again. If
	// damage keeps the present ones from being read, none are open.
	alerts, _ := s.store.Alerts(ctx)
	tokens, _ := s.store.Tokens(ctx) // likewise; the backup's own stay
	return errors.Join(restored.SaveAlerts(alerts), restored.KeepTokens(tokens), restored.MarkRestored())
}

func restoreEntry(action, name string) store.AuditEntry {
	return store.AuditEntry{Via: store.ViaServer, Kind: store.AuditRestore, Action: action, Subject: name}
}

func removeDatabase(path string) error {
	return errors.Join(os.RemoveAll(path), os.RemoveAll(path+"-wal"), os.RemoveAll(path+"-shm"))
}
