package hooks

import (
	"fmt"

	"github.com/pocketbase/pocketbase"
	"github.com/spf13/cobra"

	"onceover/hooks/operate/backup"
	"onceover/hooks/platform/sqlite"
)

const damageAdvice = "Keep a copy of the folder and check its disk. Then unzip the latest backup into a new folder, and serve that with --dir."

func checkCommand(app *pocketbase.PocketBase) *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Checks a data folder's database for damage, and changes nothing in it",
		Example: "  onceover check --dir /data",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			dir := app.DataDir()
			err := backup.Verify(command.Context(), dir)
			switch {
			case sqlite.IsDamage(err):
				return fmt.Errorf("%s: %w\n%s", dir, err, damageAdvice)
			case err != nil:
				return fmt.Errorf("%s: %w", dir, err)
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "The database in %s is sound.\n", dir)
			return err
		},
	}
}
