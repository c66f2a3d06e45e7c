package backup

import (
	"archive/zip"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/filesystem"

	"onceover/hooks/platform/clock"
	"onceover/hooks/store"
)

const (
	// listingLife keeps pages that refresh themselves from listing a bucket each time.
	listingLife    = 30 * time.Second
	listingTimeout = 5 * time.Second
)

// Archive is one backup, in the data folder or on S3.
type Archive struct {
	Name string
	At   time.Time // when it was made or, on S3, when it was put there
	Size int64
}

type listing struct {
	archives []Archive
	err      error
	expires  time.Duration // monotonic
}

// Status is all that is known about backups and restores.
type Status struct {
	Activity    Activity
	Last        LastBackup
	LastRestore LastRestore
	Archives    []Archive // newest first
	Unlisted    bool      // the archives could not be listed
	Replaced    []Replaced

	Cron   string // the schedule, in UTC; empty for none
	Keep   int    // how many scheduled backups are kept
	Hold   Hold   // why the schedule makes none just now
	Bucket string // empty when backups are in the data folder
}

// LastIsGone reports whether the latest backup has been deleted since it was made.
func (s Status) LastIsGone() bool {
	isLast := func(a Archive) bool { return a.Name == s.Last.Name }
	return s.Last.Name != "" && !s.Unlisted && !slices.ContainsFunc(s.Archives, isLast)
}

// Status looks at what is really there, since anyone may delete a backup.
func (s *Service) Status(ctx context.Context) Status {
	settings := s.app.Settings().Backups
	s.mu.Lock()
	status := Status{Activity: s.activity, Last: s.last, LastRestore: s.lastRestore,
		Cron: settings.Cron, Keep: settings.CronMaxKeep}
	list := s.listing
	s.mu.Unlock()
	if settings.S3.Enabled {
		status.Bucket = settings.S3.Bucket
	}
	if now := s.store.Clock.Monotonic(); !settings.S3.Enabled || now >= list.expires {
		list.archives, list.err = s.list(ctx)
		s.mu.Lock()
		if settings.S3.Enabled && s.last == status.Last && ctx.Err() == nil {
			s.listing = listing{list.archives, list.err, now + listingLife}
		}
		s.mu.Unlock()
	}
	status.Archives = list.archives
	status.Unlisted = list.err != nil
	status.Replaced = s.replaced()
	if status.Cron != "" {
		status.Hold = s.hold(ctx)
	}
	return status
}

func (s *Service) list(ctx context.Context) (archives []Archive, err error) {
	ctx, cancel := context.WithTimeout(ctx, listingTimeout)
	defer cancel()
	err = s.withStorage(ctx, func(storage *filesystem.System) error {
		files, err := storage.List("")
		for _, file := range files {
			archive := Archive{Name: file.Key, At: file.ModTime, Size: file.Size}
			if !s.app.Settings().Backups.S3.Enabled {
				archive.At = clock.Earliest(archive.At, zippedAt(filepath.Join(s.dir, core.LocalBackupsDirName, file.Key)))
			}
			archives = append(archives, archive)
		}
		return err
	})
	slices.SortFunc(archives, func(a, b Archive) int { return b.At.Compare(a.At) })
	return archives, err
}

// zippedAt is when an archive's database was copied, which an upload does not change. It is zero if unknown.
func zippedAt(path string) time.Time {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return time.Time{}
	}
	defer archive.Close()
	info, err := fs.Stat(archive, databaseFile)
	if err != nil || info.ModTime().Year() <= 1980 { // the format's zero
		return time.Time{}
	}
	return info.ModTime()
}

// Find returns the archive of this name, or store.ErrNotFound.
func (s *Service) Find(ctx context.Context, name string) (Archive, error) {
	archives, err := s.list(ctx)
	if err != nil {
		return Archive{}, fmt.Errorf("list the backups: %w", err)
	}
	if i := slices.IndexFunc(archives, func(a Archive) bool { return a.Name == name }); i >= 0 {
		return archives[i], nil
	}
	return Archive{}, store.ErrNotFound
}

// Serve answers with an archive, as a download.
func (s *Service) Serve(w http.ResponseWriter, r *http.Request, archive Archive) error {
	return s.withStorage(r.Context(), func(storage *filesystem.System) error {
		return storage.Serve(w, r, archive.Name, archive.Name)
	})
}

// Delete removes an archive for good. It may return store.ErrNotFound or [ErrBusy].
func (s *Service) Delete(ctx context.Context, name string) error {
	if _, err := s.Find(ctx, name); err != nil {
		return err
	}
	if s.Activity() != Idle {
		return ErrBusy
	}
	err := s.withStorage(ctx, func(storage *filesystem.System) error { return storage.Delete(name) })
	s.mu.Lock()
	s.listing = listing{}
	s.mu.Unlock()
	if err != nil {
		return err
	}
	s.record(ctx, store.AuditErase, "Deleted the backup", name)
	return nil
}

func (s *Service) withStorage(ctx context.Context, use func(*filesystem.System) error) error {
	storage, err := s.app.NewBackupsFilesystem()
	if err != nil {
		return err
	}
	defer storage.Close()
	storage.SetContext(ctx)
	return use(storage)
}
