package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/archive"
	"github.com/pocketbase/pocketbase/tools/filesystem"
)

// unpack fills unpackedDir from an archive.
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

// copyReplaced fills unpackedDir from a replaced database.
func (s *Service) copyReplaced(ctx context.Context, replaced Replaced) error {
	dir := filepath.Join(s.dir, unpackedDir)
	if err := errors.Join(os.RemoveAll(dir), s.checkRoom(ctx, uint64(replaced.Size))); err != nil {
		return err
	}
	return os.CopyFS(dir, os.DirFS(filepath.Join(s.dir, replaced.folder())))
}

func removeDatabase(path string) error {
	return errors.Join(os.RemoveAll(path), os.RemoveAll(path+"-wal"), os.RemoveAll(path+"-shm"))
}
