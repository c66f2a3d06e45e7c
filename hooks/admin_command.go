package hooks

import (
	"github.com/pocketbase/pocketbase/cmd"
	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cobra"

	"onceover/hooks/access/account"
	"onceover/hooks/access/audit"
	"onceover/hooks/store"
)

// adminCommand is PocketBase's `superuser`, made to find an admin's address in any letter case, and to be in the audit trail.
func adminCommand(app core.App) *cobra.Command {
	command := cmd.NewSuperuserCommand(app)
	for _, sub := range command.Commands() {
		run := sub.RunE
		sub.RunE = func(sub *cobra.Command, args []string) error {
			if len(args) > 0 && sub.Name() != "ips" {
				user, err := account.Account(app, core.CollectionNameSuperusers, args[0])
				if err != nil {
					return err
				}
				args[0] = user.Email()
			}
			if err := run(sub, args); err != nil {
				return err
			}
			if app.HasTable("audit") { // the first start makes it
				entry := store.AuditEntry{Via: store.ViaCommand, Kind: store.AuditAccess, Action: "Ran superuser " + sub.Name()}
				if len(args) > 0 {
					entry.Action, entry.Subject = entry.Action+" for", args[0]
				}
				audit.Add(store.New(app), entry)
			}
			return nil
		}
	}
	return command
}
