package hooks

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase"
	"github.com/spf13/cobra"

	"onceover/hooks/operate/replica"
	"onceover/hooks/platform/clock"
	"onceover/hooks/store"
)

func restoreCommand(app *pocketbase.PocketBase, config Config) *cobra.Command {
	var at string
	command := &cobra.Command{
		Use:   "restore",
		Short: "Brings back a moment of the replica, into a new data folder",
		Long: `Brings back a moment of the replica at ONCEOVER_REPLICA_URL, into the new or empty folder --dir.
It changes nothing in the bucket, and works beside a running inbox.`,
		Example: "  onceover restore --dir yesterday --at 2026-03-31T08:00:00Z\n  onceover restore --dir earlier --at 2h",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if config.Replica.URL == "" {
				return errors.New("restore needs ONCEOVER_REPLICA_URL; a backup is restored on the Backups page")
			}
			deps := replicaDeps(app.DataDir())
			wanted, err := momentOf(at, deps.Clock.Now())
			if err != nil {
				return err
			}
			from := replica.New(config.Replica, config.Replica.Bucket(), deps)
			defer from.Close()
			moment, err := from.RestoreAt(command.Context(), wanted)
			if err != nil {
				return err
			}
			if !wanted.IsZero() {
				if err := markRestored(deps.Dir); err != nil {
					return err
				}
			}
			_, err = fmt.Fprintf(command.OutOrStdout(),
				"%s now holds the inbox as of %s. Whatever was erased or removed since is back in it.\n"+
					"To go on from there, serve it with a new path in ONCEOVER_REPLICA_URL.\n",
				deps.Dir, moment.UTC().Format(time.RFC3339))
			return err
		},
	}
	command.Flags().StringVar(&at, "at", "", "a time such as 2026-03-31T08:00:00Z, or how long ago, such as 2h (default: now)")
	return command
}

// markRestored has the time since count as lost, so that the admin, catch-up and the stream's readers learn of it.
func markRestored(dir string) error {
	restored, closeIt, err := store.OpenBeside(dir)
	if err != nil {
		return err
	}
	return errors.Join(restored.MarkRestored(), closeIt())
}

// momentOf returns the zero time for an empty text.
func momentOf(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if ago, err := clock.ParsePeriod(text); err == nil {
		return now.Add(-ago), nil
	}
	at, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(strings.TrimSpace(text), " ", "T", 1)))
	if err != nil {
		return at, errors.New("--at must be a time with its zone, such as 2026-03-31T08:00:00Z, or how long ago, such as 2h")
	}
	return at, nil
}
