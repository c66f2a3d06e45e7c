package hooks

import (
	"github.com/pocketbase/pocketbase/cmd"
	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cobra"

	"onceover/hooks/records"
)

// adminCommand is PocketBase's `superuser`, made to find an admin's address in any letter case.
func adminCommand(app core.App) *cobra.Command {
	command := cmd.NewSuperuserCommand(app)
	for _, sub := range command.Commands() {
		if sub.Name() == "ips" {
			continue
		}
		run := sub.RunE
		sub.RunE = func(sub *cobra.Command, args []string) error {
			if len(args) > 0 {
				account, err := records.Account(app, core.CollectionNameSuperusers, args[0])
				if err != nil {
					return err
				}
				args[0] = account.Email()
			}
			return run(sub, args)
		}
	}
	return command
}
