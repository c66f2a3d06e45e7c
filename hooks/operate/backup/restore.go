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

// StartRestore begins to restore an archive. Status tells how it goes.
func (b *Service) StartRestore(archive Archive) error {
	return b.start(Restoring, func(ctx context.Context) error {
		time.Sleep(pageDelay)
		return b.app.RestoreBackup(ctx, archive.Name)
	})
}

// StartPutBack begins to restore a database that a restore replaced.
func (b *Service) StartPutBack(replaced Replaced) error {
	return b.start(Restoring, func(ctx context.Context) error {
		time.Sleep(pageDelay)
		return b.restore(ctx, replaced.folder(), replaced.folder(), func() error { return nil })
	})
}

// Restore is the OnBackupRestore hook, so the page, the dashboard and the API all end here.
func (b *Service) Restore(e *core.BackupEvent) error {
	_, release, err := b.claim(e.Context, Restoring)
	if err != nil {
		return err
	}
	defer release()
	defer os.RemoveAll(filepath.Join(b.dir, unpackedDir))
	// PocketBase allows ten minutes, which is too little to check a large database.
	ctx := context.WithoutCancel(e.Context)
	return b.restore(ctx, e.Name, unpackedDir, func() error { return b.unpack(ctx, e.Name) })
}

// restore swaps in the folder from, which fill makes. Senders get 503 throughout,
// since their events would go to the database that is about to be replaced. When
// all goes well it never returns.
func (b *Service) restore(ctx context.Context, name, from string, fill func() error) (err error) {
	slog.Warn("restoring a backup; senders get 503 until it is done", "name", name)
	resume := b.suspend()
	defer resume()
	path := filepath.Join(b.dir, lastRestoreFile)
	note := LastRestore{At: b.store.Clock.Now().UTC(), Name: name, Failure: "Onceover stopped before it was finished"}
	defer func() {
		if err == nil {
			return
		}
		slog.Error("the restore failed; the data is as it was", "error", err)
		note.Failure, note.Swap = err.Error(), nil
		if err := errors.Join(writeStateFile(path, note), b.store.AddAudit(restoreEntry("Could not restore", name))); err != nil {
			slog.Warn("could not record the restore", "error", err)
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		b.lastRestore = note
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
	if err := Verify(ctx, filepath.Join(b.dir, from)); err != nil {
		return err
	}
	if err := b.rehearse(ctx, name, filepath.Join(b.dir, from)); err != nil {
		return fmt.Errorf("this release cannot start on its database: %w", err)
	}
	note.Failure, note.Swap = "", &swap{From: from, Keep: newReplaced(b.store.Clock.Now()).folder()}
	if err := writeStateFile(path, note); err != nil {
		return err
	}
	return b.app.Restart()
}

func (b *Service) unpack(ctx context.Context, name string) error {
	dir := filepath.Join(b.dir, unpackedDir)
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	path := filepath.Join(b.dir, core.LocalBackupsDirName, filepath.Base(name))
	if b.app.Settings().Backups.S3.Enabled {
		path = filepath.Join(dir, ".download")
		defer os.Remove(path)
		if err := b.download(ctx, name, path); err != nil {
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
	if err := b.checkRoom(ctx, size); err != nil {
		return err
	}
	if err := archive.Extract(path, dir); err != nil {
		return fmt.Errorf("it cannot be unpacked: %w", err)
	}
	// The activity log stays as it is, so the archive's need not be sound.
	return removeDatabase(filepath.Join(dir, "auxiliary.db"))
}

func (b *Service) download(ctx context.Context, name, path string) error {
	return b.withStorage(ctx, func(storage *filesystem.System) error {
		from, err := storage.GetReader(name)
		if err != nil {
			return err
		}
		defer from.Close()
		if err := b.checkRoom(ctx, uint64(from.Size())); err != nil {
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
func (b *Service) rehearse(ctx context.Context, name, dir string) (err error) {
	app := core.NewBaseApp(core.BaseAppConfig{DataDir: dir, DBConnect: sqlite.Connect, EncryptionEnv: b.app.EncryptionEnv()})
	defer func() {
		// Only terminating ends PocketBase's watcher of the folder.
		closed := app.OnTerminate().Trigger(&core.TerminateEvent{App: app}, func(e *core.TerminateEvent) error { return e.App.ClearBootstrap() })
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
	if err := b.store.KeepEndedSessions(ctx, restored); err != nil {
		slog.Warn("sessions that were signed out since the backup are valid again", "error", err)
	}
	if err := errors.Join(b.store.EachAudit(ctx, store.AuditFilter{}, restored.AddAudit), restored.AddAudit(restoreEntry("Restored", name))); err != nil {
		slog.Warn("the audit trail may lack what was done since the backup", "error", err)
	}
	// Alerts are about the present: the backup's own would be announced again. If
	// damage keeps the present ones from being read, none are open.
	alerts, _ := b.store.Alerts(ctx)
	tokens, _ := b.store.Tokens(ctx) // likewise; the backup's own stay
	return errors.Join(restored.SaveAlerts(alerts), restored.KeepTokens(tokens), restored.MarkRestored())
}

func restoreEntry(action, name string) store.AuditEntry {
	return store.AuditEntry{Via: store.ViaServer, Kind: store.AuditRestore, Action: action, Subject: name}
}

func removeDatabase(path string) error {
	return errors.Join(os.RemoveAll(path), os.RemoveAll(path+"-wal"), os.RemoveAll(path+"-shm"))
}
