package hooks

import (
	"fmt"
	"os"

	"github.com/pocketbase/pocketbase"
	"github.com/pocketbase/pocketbase/cmd"
	"github.com/pocketbase/pocketbase/plugins/migratecmd"
	"github.com/spf13/cobra"

	"onceover/hooks/listen"
	"onceover/hooks/replay"
	"onceover/hooks/send"
	"onceover/hooks/store"
	"onceover/hooks/token"
)

// noDatabase marks a command for which PocketBase must not create or open a data folder.
const noDatabase = "no-database"

func addCommands(app *pocketbase.PocketBase, config Config) {
	root := app.RootCmd
	root.Use, root.Short = "onceover", "A webhook inbox that stores each event once"
	root.SilenceUsage = true
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if flag := command.Flags().Lookup("http"); flag != nil && !flag.Changed && config.Port != 0 {
			return flag.Value.Set(fmt.Sprintf("0.0.0.0:%d", config.Port))
		}
		return nil
	}
	root.AddCommand(cmd.NewServeCommand(app, false), adminCommand(app))
	migratecmd.MustRegister(app, root, migratecmd.Config{Dir: "pb_migrations"})
	for _, command := range []*cobra.Command{replay.Command(), edgeCommand(config), checkCommand(app), tryModelCommand(app, config),
		token.Command(openBeside(app)), listen.Command(), send.Command()} {
		for _, c := range append([]*cobra.Command{command}, command.Commands()...) {
			c.Annotations = map[string]string{noDatabase: "true"}
		}
		root.AddCommand(command)
	}
}

// Start runs the command that the arguments name. PocketBase's own Start would
// make a data folder for any of them, even to print the help.
func Start(app *pocketbase.PocketBase) error {
	if command := chosenCommand(app); command == app.RootCmd || command.Annotations[noDatabase] != "" {
		return app.RootCmd.Execute()
	}
	err := app.Execute()
	if store.IsDamage(err) {
		return fmt.Errorf("%w\nA database in %s is damaged. %s", err, app.DataDir(), damageAdvice)
	}
	return err
}

// chosenCommand returns the command that the arguments name, or else the root.
func chosenCommand(app *pocketbase.PocketBase) *cobra.Command {
	command, _, _ := app.RootCmd.Find(os.Args[1:]) // running it reports an unknown one
	return command
}
