package backup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/shirou/gopsutil/v4/disk"

	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/sqlite"
)

// MoveAside makes a closed database one that was replaced, as a restore does, and leaves the folder with none.
func MoveAside(dir string) error {
	path := filepath.Join(dir, databaseFile)
	if exists(path) {
		keep := filepath.Join(dir, newReplaced(new(clock.Clock).Now()).folder())
		if err := os.MkdirAll(keep, 0o700); err != nil {
			return err
		}
		for _, name := range []string{databaseFile, databaseFile + "-wal", sqlite.DamageFile} {
			err := os.Rename(filepath.Join(dir, name), filepath.Join(keep, name))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return removeDatabase(path)
}

// HasRoomForCopy reports whether a second copy of the database would take at most half of the disk's free space.
func HasRoomForCopy(ctx context.Context, dir string) bool {
	info, missing := os.Stat(filepath.Join(dir, databaseFile))
	usage, err := disk.UsageWithContext(ctx, dir)
	return missing == nil && err == nil && 2*uint64(info.Size()) < usage.Free
}
