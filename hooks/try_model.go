package hooks

import (
	"errors"
	"fmt"
	"os"

	"github.com/pocketbase/pocketbase"
	"github.com/spf13/cobra"

	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/settings"
	"onceover/hooks/store"
)

func tryModelCommand(app *pocketbase.PocketBase, config Config) *cobra.Command {
	var lines, wordings int
	command := &cobra.Command{
		Use:   "try-model",
		Short: "Tries your model on made-up events, and reports how many lines and wordings pass the checks",
		Long: "Tries your model on made-up events, and reports how many lines and wordings pass the checks.\n\n" +
			"It uses the model that serve would: the variables, and the settings saved in --dir. It stores nothing and sends none of\n" +
			"your events. Its calls, one or two for each line and wording, count at the provider but not in Onceover's budget.",
		Example: "  ONCEOVER_MODEL=llama3.2 OPENAI_BASE_URL=http://127.0.0.1:11434/v1 onceover try-model",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if min(lines, wordings) < 0 || lines > 100 || wordings > summary.TrialTypes || lines+wordings == 0 {
				return fmt.Errorf("--lines must be from 0 to 100 and --wordings from 0 to %d, and not both 0", summary.TrialTypes)
			}
			var saved []store.Setting
			database := store.FileIn(app.DataDir())
			if _, missing := os.Stat(database); missing == nil {
				if saved, err = store.SettingsOfFile(command.Context(), database); err != nil {
					return fmt.Errorf("read the settings in %s: %w", app.DataDir(), err)
				}
			}
			values, err := settings.Resolve(config.environment, saved)
			if err = errors.Join(err, values.Model.Check()); err != nil {
				return err
			}
			if values.Model.Name == "" {
				return errors.New("no model is set: set ONCEOVER_MODEL and OPENAI_BASE_URL, or name with --dir a data folder whose settings have one")
			}
			return summary.Trial(command.Context(), values.Model, lines, wordings, command.OutOrStdout())
		},
	}
	command.Flags().IntVar(&lines, "lines", 6, "how many events to ask a line for")
	command.Flags().IntVar(&wordings, "wordings", 3, "how many types to ask a wording for")
	return command
}
