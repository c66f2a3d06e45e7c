package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// What an invitation grants, who may sign in through a provider, ended sessions, the checklist and the audit trail.
func init() {
	m.Register(execute(`
		-- An empty role only sets a new password for an account that exists.
		ALTER TABLE invitations ADD COLUMN role TEXT NOT NULL DEFAULT 'viewer';
		ALTER TABLE invitations ADD COLUMN sources TEXT;

		-- A link for a viewer's new password must not come to set an admin's.
		CREATE TRIGGER admins_withdraw_password_links AFTER INSERT ON _superusers BEGIN
			DELETE FROM invitations WHERE email = lower(new.email) AND role = '';
		END;

		-- A removed admin cannot come back by a link, whether for them or by them.
		CREATE TRIGGER admins_withdraw_invitations AFTER DELETE ON _superusers BEGIN
			DELETE FROM invitations WHERE email = lower(old.email) OR invited_by = old.email;
		END;

		CREATE TABLE provider_rules (
			id      INTEGER PRIMARY KEY CHECK (id = 1),
			domains TEXT,
			role    TEXT NOT NULL DEFAULT 'viewer',
			sources TEXT,
			admins  INTEGER NOT NULL DEFAULT 0
		);
		INSERT INTO provider_rules (id) VALUES (1);

		CREATE TABLE ended_sessions (
			token_hash TEXT PRIMARY KEY,
			expires_at INTEGER NOT NULL
		) WITHOUT ROWID;

		-- An inbox that has events already has no new admin.
		CREATE TABLE checklist (id INTEGER PRIMARY KEY CHECK (id = 1), hidden INTEGER NOT NULL);
		INSERT INTO checklist SELECT 1, EXISTS (SELECT 1 FROM source_totals WHERE events > 0);

		-- The id is a UUIDv7: it sorts by time, and a restore can merge two trails.
		CREATE TABLE audit (
			id      TEXT PRIMARY KEY,
			at      INTEGER NOT NULL,
			who     TEXT NOT NULL,
			via     TEXT NOT NULL,
			address TEXT NOT NULL,
			kind    TEXT NOT NULL,
			action  TEXT NOT NULL,
			subject TEXT NOT NULL,
			link    TEXT NOT NULL,
			detail  TEXT NOT NULL
		) WITHOUT ROWID;
		CREATE INDEX audit_kind ON audit (kind, id);
	`), irreversible)
}
