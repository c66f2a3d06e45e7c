package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/redact"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
)

// Outcome is what restoring a backup does.
type Outcome struct {
	store.Merged
	MadeAt time.Time          // zero if the backup does not say
	Lost   []store.LostEvents // the most first
}

// LostInAll adds up the lost events of every source.
func (o Outcome) LostInAll() (events int64) {
	for _, lost := range o.Lost {
		events += lost.Events
	}
	return events
}

// prepare does all of a restore but the swap, on the database in dir. A preview is this alone.
func (s *Service) prepare(ctx context.Context, dir string) (outcome Outcome, err error) {
	if err := Verify(ctx, dir); err != nil {
		return outcome, err
	}
	err = s.open(dir, func(backup *store.Store) (err error) {
		if outcome.MadeAt, err = backup.LastSeen(ctx); err != nil {
			return err
		}
		if outcome.Merged, err = s.store.MergeInto(ctx, backup, redact.WithoutItem); err != nil {
			return err
		}
		outcome.Lost, err = s.store.LostTo(ctx, backup)
		outcome.Incomplete = outcome.Incomplete || err != nil // the count is no reason to refuse the restore
		return nil
	})
	slices.SortFunc(outcome.Lost, func(a, b store.LostEvents) int {
		return cmp.Or(cmp.Compare(b.Events, a.Events), cmp.Compare(a.Source, b.Source))
	})
	return outcome, err
}

// open starts on a folder as the next process will, migrations included. It leaves the folder ready for the swap.
func (s *Service) open(dir string, work func(backup *store.Store) error) (err error) {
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
	backup, err := migrate(app)
	if err != nil {
		return fmt.Errorf("this release cannot start on its database: %w", err)
	}
	return work(backup)
}

func migrate(app core.App) (*store.Store, error) {
	if err := app.Bootstrap(); err != nil {
		return nil, err
	}
	if err := app.RunAllMigrations(); err != nil {
		return nil, err
	}
	backup := store.New(app)
	_, err := backup.Sources(context.Background())
	return backup, err
}
