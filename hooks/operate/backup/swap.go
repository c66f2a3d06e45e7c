package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
)

const (
	replacedDir    = "replaced"
	replacedLayout = "20060102-150405.000"
)

// swap names two folders inside the data folder.
type swap struct {
	From string `json:"from"` // holds the checked database
	Keep string `json:"keep"` // takes the one that it replaces
}

// RestoreIsNoted reports whether [FinishRestore] has a swap to make.
func RestoreIsNoted(dir string) bool {
	return readStateFile[LastRestore](filepath.Join(dir, lastRestoreFile)).Swap != nil
}

// FinishRestore makes the swap that a restore has noted, if any. Call it with the
// folder locked and no database open. If it is cut short, the next call goes on from there.
func FinishRestore(dir string) error {
	path := filepath.Join(dir, lastRestoreFile)
	note := readStateFile[LastRestore](path)
	if note.Swap == nil {
		return os.RemoveAll(filepath.Join(dir, unpackedDir))
	}
	from, keep := filepath.Join(dir, note.Swap.From), filepath.Join(dir, note.Swap.Keep)
	if exists(filepath.Join(from, databaseFile)) || exists(keep) {
		if err := swapFiles(dir, from, keep); err != nil {
			return fmt.Errorf("finish the restore of %s: %w", note.Name, err)
		}
		slog.Info("restored a backup", "name", note.Name, "replaced", keep)
	} else {
		note.Failure = "its unpacked files were removed before the swap"
	}
	note.Swap = nil
	return errors.Join(writeStateFile(path, note), os.RemoveAll(from), os.RemoveAll(filepath.Join(dir, unpackedDir)))
}

func swapFiles(dir, from, keep string) error {
	if err := os.MkdirAll(keep, 0o700); err != nil {
		return err
	}
	// A group's old files are all moved out before its first new one is moved in. So if that new file has left
	// its folder, the group is done.
	uploads := []string{core.LocalStorageDirName}
	database := []string{databaseFile, databaseFile + "-wal", databaseFile + "-shm", sqlite.DamageFile}
	for _, group := range [][]string{uploads, database} {
		if !exists(filepath.Join(from, group[0])) {
			continue
		}
		for _, name := range group {
			to := filepath.Join(keep, name)
			if exists(to) {
				to += ".stray" // another command made an empty one after this was cut short
			}
			if err := os.Rename(filepath.Join(dir, name), to); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		if err := errors.Join(syncPath(keep), syncPath(filepath.Dir(keep)), syncPath(dir)); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(from, group[0]), filepath.Join(dir, group[0])); err != nil {
			return err
		}
	}
	return syncPath(dir)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Replaced is a database that a restore replaced. It is kept until an admin discards it.
type Replaced struct {
	ID   string
	At   time.Time
	Size int64
}

func newReplaced(now time.Time) Replaced { return Replaced{ID: now.UTC().Format(replacedLayout)} }

func (r Replaced) folder() string { return filepath.Join(replacedDir, r.ID) }

// replaced lists them, newest first.
func (s *Service) replaced() (list []Replaced) {
	entries, _ := os.ReadDir(filepath.Join(s.dir, replacedDir)) // there is no folder before the first restore
	for _, entry := range slices.Backward(entries) {
		at, timeErr := time.Parse(replacedLayout, entry.Name())
		info, err := os.Stat(filepath.Join(s.dir, replacedDir, entry.Name(), databaseFile))
		if err == nil && timeErr == nil {
			list = append(list, Replaced{ID: entry.Name(), At: at, Size: info.Size()})
		}
	}
	return list
}

// FindReplaced returns the replaced database with this id, or store.ErrNotFound.
func (s *Service) FindReplaced(id string) (Replaced, error) {
	for _, replaced := range s.replaced() {
		if replaced.ID == id {
			return replaced, nil
		}
	}
	return Replaced{}, store.ErrNotFound
}

// Discard deletes a replaced database for good. It may return store.ErrNotFound or [ErrBusy].
func (s *Service) Discard(ctx context.Context, id string) error {
	replaced, err := s.FindReplaced(id)
	if err != nil {
		return err
	}
	if activity := s.Activity(); activity == Restoring || activity == Checking {
		return ErrBusy
	}
	if err := os.RemoveAll(filepath.Join(s.dir, replaced.folder())); err != nil {
		return err
	}
	s.record(ctx, store.AuditErase, "Discarded a replaced database", id)
	return nil
}
