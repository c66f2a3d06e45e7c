package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/cli/tokens"
	"onceover/hooks/store"
)

// openBeside gives a command the store of a folder that a server may be using. It
// makes no folder, since a mistyped --dir would then pass for a success.
func openBeside(app core.App) tokens.Opener {
	return func(mayBeNew bool, work func(*store.Store) error) error {
		dir := app.DataDir()
		if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 && mayBeNew {
			if err := app.Bootstrap(); err != nil {
				return err
			}
			if err := errors.Join(app.RunAllMigrations(), app.ClearBootstrap()); err != nil {
				return err
			}
		}
		path, err := filepath.Abs(store.FileIn(dir))
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return noInbox(dir, err)
		}
		applied, err := store.AppliedMigrations(context.Background(), path)
		if err != nil {
			return fmt.Errorf("read %s: %w", path, err)
		}
		missing := func(m *core.Migration) bool { return !slices.Contains(applied, m.File) }
		if slices.ContainsFunc(core.AppMigrations.Items(), missing) {
			return fmt.Errorf("the data in %s is from an earlier release; serve it once with this one", dir)
		}
		s, closeIt, err := store.OpenBeside(dir)
		if err != nil {
			return err
		}
		return errors.Join(work(s), closeIt())
	}
}

func noInbox(dir string, statErr error) error {
	return fmt.Errorf("there is no inbox in %s; name its data folder with --dir (%w)", dir, errors.Unwrap(statErr))
}
