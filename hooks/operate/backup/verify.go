package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
)

const (
	databaseFile = "data.db"
	// firstMigration is in every database that Onceover has served, and in no other.
	firstMigration = "1798200001_collections.go"
)

// Verify fails unless a folder holds a sound database that this release can
// serve. It changes no data, and works beside a running server.
func Verify(ctx context.Context, dir string) error {
	path := filepath.Join(dir, databaseFile)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("it holds no data.db")
	case err != nil:
		return err
	case info.Size() == 0:
		return errors.New("its database is empty")
	}
	applied, err := store.AppliedMigrations(ctx, path)
	if err == nil {
		if err := checkRelease(applied); err != nil {
			return err
		}
		err = sqlite.CheckFile(ctx, path)
	}
	if sqlite.IsDamage(err) {
		return fmt.Errorf("its database is damaged or incomplete (%w)", err)
	}
	return err
}

func checkRelease(applied []string) error {
	if !slices.Contains(applied, firstMigration) {
		return errors.New("its database is not Onceover's")
	}
	known := slices.Concat(core.SystemMigrations.Items(), core.AppMigrations.Items())
	for _, file := range applied {
		// Earlier names are PocketBase's, which drops some of its own in time.
		isKnown := slices.ContainsFunc(known, func(m *core.Migration) bool { return m.File == file })
		if file > firstMigration && !isKnown {
			return errors.New("its database is from a newer release of Onceover; upgrade first")
		}
	}
	return nil
}
