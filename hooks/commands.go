package hooks

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/pocketbase/pocketbase"
	"github.com/pocketbase/pocketbase/cmd"
	"github.com/pocketbase/pocketbase/plugins/migratecmd"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"onceover/hooks/cli/configuration"
	"onceover/hooks/cli/listen"
	"onceover/hooks/cli/operate"
	"onceover/hooks/cli/replay"
	"onceover/hooks/cli/send"
	"onceover/hooks/cli/tokens"
	"onceover/hooks/platform/sqlite"
)

// The keys of a command's Annotations.
const (
	// noDatabase marks a command for which PocketBase must not create or open a data folder.
	noDatabase = "no-database"
	// isClient marks a command that may run on another machine, and uses none of the server's flags and variables.
	isClient = "client"
)

func addCommands(app *pocketbase.PocketBase, config Config) {
	root := app.RootCmd
	root.Use = "onceover"
	root.Short = "A webhook inbox that stores each event once"
	root.Example = "  onceover serve\n  onceover help listen"
	root.SilenceUsage = true
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if flag := command.Flags().Lookup("http"); flag != nil && !flag.Changed && config.Port != 0 {
			return flag.Value.Set(fmt.Sprintf("0.0.0.0:%d", config.Port))
		}
		return nil
	}
	serve := cmd.NewServeCommand(app, false)
	addConfigFlag(serve)
	superuser := adminCommand(app)
	root.AddCommand(serve, superuser)
	migratecmd.MustRegister(app, root, migratecmd.Config{Dir: "pb_migrations"})
	migrate, _, _ := root.Find([]string{"migrate"}) // it has just been added
	describeBuiltIns(app, serve, superuser, migrate)

	help := helpCommand(root)
	root.SetHelpCommand(help)
	for _, command := range append(operate.Commands(),
		replay.Command(), listen.Command(), send.Command(), configuration.ExportCommand(), configuration.ApplyCommand(), help,
	) {
		for _, c := range append(command.Commands(), command) {
			c.Annotations = map[string]string{noDatabase: "true", isClient: "true"}
		}
		root.AddCommand(command)
	}
	for _, command := range []*cobra.Command{
		edgeCommand(config), checkCommand(app), restoreCommand(app, config),
		tryModelCommand(app, config), tokens.Command(openBeside(app)),
	} {
		for _, c := range append([]*cobra.Command{command}, command.Commands()...) {
			c.Annotations = map[string]string{noDatabase: "true"}
		}
		root.AddCommand(command)
	}
}

// Start runs the command that the arguments name. PocketBase's own Start would
// make a data folder for any of them, even to print the help.
func Start(app *pocketbase.PocketBase) error {
	root := app.RootCmd
	command, line, err := root.Find(os.Args[1:])
	if err != nil {
		return fmt.Errorf("%s\nonceover --help lists the commands", strings.TrimSpace(err.Error()))
	}
	wantsHelp, err := checkLine(command, line)
	if err != nil {
		return err
	}
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = command.Annotations[isClient] != "" && command.Name() != "help"
	})
	if wantsHelp || command == root || command.Annotations[noDatabase] != "" {
		return root.Execute()
	}
	err = app.Execute()
	if errors.Is(err, errStopped) {
		return nil
	}
	if sqlite.IsDamage(err) {
		return fmt.Errorf("%w\nA database in %s is damaged. %s", err, app.DataDir(), damageAdvice)
	}
	return err
}

// NeedsConfig reports whether the arguments ask for work that the server's variables bear on.
// A developer's shell may well have a PORT or an OPENAI_BASE_URL that is meant for another program.
func NeedsConfig(app *pocketbase.PocketBase) bool {
	command, line, _ := app.RootCmd.Find(os.Args[1:])
	wantsHelp, _ := checkLine(command, line) // Start reports both errors
	return !wantsHelp && command != app.RootCmd && command.Annotations[isClient] == ""
}

// chosenCommand returns the command that the arguments name, or else the root.
func chosenCommand(app *pocketbase.PocketBase) *cobra.Command {
	command, _, _ := app.RootCmd.Find(os.Args[1:]) // running it reports an unknown one
	return command
}
