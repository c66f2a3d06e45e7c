package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// The rules for accounts now withdraw invitations and password links.
func init() {
	m.Register(execute(`
		DROP TRIGGER IF EXISTS users_withdraw_invitation;
		DROP TRIGGER IF EXISTS admins_withdraw_password_links;
		DROP TRIGGER IF EXISTS admins_withdraw_invitations;
	`), irreversible)
}
