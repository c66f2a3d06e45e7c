package hooks

import (
	"github.com/pocketbase/pocketbase/cmd"
	"github.com/pocketbase/pocketbase/core"
	"github.com/spf13/cobra"

	"onceover/hooks/access/account"
	"onceover/hooks/access/audit"
	"onceover/hooks/store"
)

// adminCommand is PocketBase's `superuser`, made to find an admin's address in any letter case, to withdraw
// links as the server does, and to be in the audit trail.
func adminCommand(app core.App) *cobra.Command {
	command := cmd.NewSuperuserCommand(app)
	for _, sub := range command.Commands() {
		run := sub.RunE
		sub.RunE = func(sub *cobra.Command, args []string) error {
			if len(args) > 0 && sub.Name() != "ips" {
				admin, err := account.FindOrNew(app, account.Admins, args[0])
				if err != nil {
					return err
				}
				args[0] = admin.Email()
			}
			if !app.HasTable("audit") { // a folder that has not been served yet has neither links nor a trail
				return run(sub, args)
			}
			account.BindLinkRules(app)
			if err := run(sub, args); err != nil {
				return err
			}
			entry := store.AuditEntry{Kind: store.AuditAccess, Action: "Ran superuser " + sub.Name()}
			if len(args) > 0 {
				entry.Action += " for"
				entry.Subject = args[0]
			}
			audit.Record(audit.AsCommand(sub.Context()), store.New(app), entry)
			return nil
		}
	}
	return command
}
