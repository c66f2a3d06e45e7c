package backup

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/redact"
	"onceover/hooks/store"
)

// A restore has two halves. The running server unpacks the backup, checks it, merges into it what must outlive
// the restore, notes what to swap and starts over. The new process makes the swap before it opens the database.
// PocketBase's own swap checks nothing, and deletes the old files.
const (
	lastRestoreFile = "last_restore.json"
	unpackedDir     = ".restore"
	// pageDelay gives the page that announces a restore time to load before the server starts over.
	pageDelay = time.Second
)

var errWindows = errors.New("on Windows, stop Onceover and unpack the backup into a new data folder")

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
	note := LastRestore{At: s.store.Clock.Now().UTC(), Name: name, Failure: cutShort}
	defer func() {
		if err != nil {
			s.noteFailure(note, err)
		}
	}()
	if runtime.GOOS == "windows" {
		return errWindows
	}
	if err := writeStateFile(filepath.Join(s.dir, lastRestoreFile), note); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	if _, err := s.prepare(ctx, filepath.Join(s.dir, from)); err != nil {
		return err
	}
	// This runs once the server has stopped answering, and before the database is closed.
	id := s.app.OnTerminate().BindFunc(func(e *core.TerminateEvent) error {
		if err := s.commit(ctx, note, from); err != nil {
			s.noteFailure(note, err)
		}
		return e.Next()
	})
	defer s.app.OnTerminate().Unbind(id)
	return s.app.Restart()
}

// commit merges once more, since admins could still remove people and erase events during the first merge.
// It then notes the swap.
func (s *Service) commit(ctx context.Context, note LastRestore, from string) error {
	err := s.open(filepath.Join(s.dir, from), func(backup *store.Store) error {
		merged, err := s.store.MergeInto(ctx, backup, redact.WithoutItem)
		if err != nil {
			return err
		}
		entry := restoreEntry("Restored", note.Name)
		if merged.Incomplete {
			entry.Detail = "The replaced database could not be read whole, so some removals may be undone."
			slog.Warn("the replaced database could not be read whole; check the people, tokens and erased events")
		}
		// Alerts are about the present: the backup's own would be announced again. If
		// damage keeps the present ones from being read, none are open.
		alerts, _ := s.store.Alerts(ctx)
		return errors.Join(backup.SaveAlerts(alerts), backup.AddAudit(entry), backup.MarkRestored())
	})
	if err != nil {
		return err
	}
	note.Failure = ""
	note.Swap = &swap{From: from, Keep: newReplaced(s.store.Clock.Now()).folder()}
	return writeStateFile(filepath.Join(s.dir, lastRestoreFile), note)
}

func (s *Service) noteFailure(note LastRestore, cause error) {
	slog.Error("the restore failed; the data is as it was", "error", cause)
	note.Failure = cause.Error()
	audited := s.store.AddAudit(restoreEntry("Could not restore", note.Name))
	if err := errors.Join(audited, writeStateFile(filepath.Join(s.dir, lastRestoreFile), note)); err != nil {
		slog.Warn("could not record the restore", "error", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastRestore = note
}

func restoreEntry(action, name string) store.AuditEntry {
	return store.AuditEntry{Via: store.ViaServer, Kind: store.AuditRestore, Action: action, Subject: name}
}
