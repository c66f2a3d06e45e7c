package hooks

import (
	"fmt"
	"os"
	"slices"

	"github.com/pocketbase/pocketbase"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"onceover/hooks/store"
)

// checkLine refuses flags and arguments that a command does not take. Cobra would
// do so only after PocketBase had made a data folder.
func checkLine(command *cobra.Command, line []string) (wantsHelp bool, _ error) {
	command.InitDefaultHelpFlag()
	command.InitDefaultVersionFlag()
	flags := pflag.NewFlagSet(command.Name(), pflag.ContinueOnError)
	flags.AddFlagSet(command.Flags())
	flags.AddFlagSet(command.InheritedFlags())
	// No value is set here, or a flag that may be repeated would get each twice.
	err := flags.ParseAll(line, func(flag *pflag.Flag, _ string) error {
		wantsHelp = wantsHelp || flag.Name == "help" || flag.Name == "version"
		return nil
	})
	if err == nil && !wantsHelp {
		err = command.ValidateArgs(flags.Args())
	}
	if err != nil {
		return false, fmt.Errorf("%w\nUsage: %s\nMore:  %s --help", err, command.UseLine(), command.CommandPath())
	}
	return wantsHelp, nil
}

// describeBuiltIns gives PocketBase's commands the help and the checks that ours have.
func describeBuiltIns(app *pocketbase.PocketBase, serve, superuser, migrate *cobra.Command) {
	serve.Short = "Runs the inbox"
	serve.Long = `Applies migrations and runs the inbox on the data folder (--dir), which it makes if there is none.
With domains, it gets their certificates from Let's Encrypt and listens on ports 80 and 443.
The ONCEOVER_ variables are described in docs/reference/configuration.md.`
	serve.Example = "  onceover serve\n  onceover serve --dir /data --http 0.0.0.0:8090\n  onceover serve inbox.example.com"

	// A mistyped --dir must not pass for an inbox that has no such admin.
	inboxIsThere := func(*cobra.Command, []string) error {
		if _, err := os.Stat(store.FileIn(app.DataDir())); err != nil {
			return noInbox(app.DataDir(), err)
		}
		return nil
	}
	superuser.Short, superuser.Args = "Adds and removes admins, and sets their passwords", cobra.NoArgs
	superuser.RunE, superuser.Annotations = showHelp, map[string]string{noDatabase: "true"}
	for _, c := range superuser.Commands() {
		c.Example = "  onceover " + c.Example
		switch c.Name() {
		case "create", "upsert":
			c.Use, c.Args = c.Use+" EMAIL PASSWORD", cobra.ExactArgs(2)
		case "update":
			c.Use, c.Args = c.Use+" EMAIL PASSWORD", cobra.MatchAll(cobra.ExactArgs(2), inboxIsThere)
		case "delete", "otp":
			c.Use, c.Args = c.Use+" EMAIL", cobra.MatchAll(cobra.MinimumNArgs(1), inboxIsThere)
		case "ips":
			c.Use, c.Short = c.Use+" [ADDRESS...]", "Limits admins to these addresses or subnets; with none, lifts the limit"
		}
	}

	migrate.Use, migrate.Short = "migrate [up]", "Applies migrations without serving"
	migrate.Example = "  onceover migrate up --dir /data"
	migrate.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 && !slices.Contains([]string{"up", "down", "create", "collections", "history-sync"}, args[0]) {
			return fmt.Errorf("unknown command %q for migrate", args[0])
		}
		return nil
	}
}

func showHelp(command *cobra.Command, _ []string) error { return command.Help() }

// helpCommand takes the place of the one that PocketBase removes.
func helpCommand(root *cobra.Command) *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Describes a command",
		Example: "  onceover help token create",
		RunE: func(_ *cobra.Command, args []string) error {
			command, _, err := root.Find(args)
			if err != nil {
				return err
			}
			return command.Help()
		},
	}
}

// readServeFlags reads what is needed before PocketBase has read the flags. It puts --config into config, and returns
// where serve will listen. With TLS that is "", since only PocketBase has the certificates.
func readServeFlags(serve *cobra.Command, config *Config) string {
	address, withTLS := "127.0.0.1:8090", false
	if config.Port != 0 {
		address = fmt.Sprintf("0.0.0.0:%d", config.Port)
	}
	flags := pflag.NewFlagSet(serve.Name(), pflag.ContinueOnError)
	flags.AddFlagSet(serve.Flags())
	flags.AddFlagSet(serve.InheritedFlags())
	_ = flags.ParseAll(os.Args[1:], func(flag *pflag.Flag, value string) error { // checkLine has passed them
		if flag.Name == "http" && value != "" {
			address = value
		}
		if flag.Name == configFlag && value != "" {
			config.File = value
		}
		withTLS = withTLS || flag.Name == "https" && value != ""
		return nil
	})
	if withTLS || flags.NArg() > 1 { // a domain follows the command's name
		return ""
	}
	return address
}
