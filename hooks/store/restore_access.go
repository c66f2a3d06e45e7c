package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
)

// mergedTable is a table whose rows outlive a restore. The result has the rows of both
// databases, less those with a tombstone.
type mergedTable struct {
	name, key string
	// backupWins says when the row named present gives way to the one named backup. Empty is never.
	backupWins string
	// born is when a row was made, in Unix milliseconds. It is set for the tables that have tombstones.
	born     string
	accounts bool
}

const createdSQL = `CAST(unixepoch(created, 'subsec') * 1000 AS INTEGER)`

func accountTable(name string) mergedTable {
	// The backup has the later version of an account only after an older backup was put in this one's place.
	// Two accounts with one address come from two inboxes, and the backup's is the one that is being recovered.
	return mergedTable{name: name, key: "id", born: createdSQL, accounts: true, backupWins: `
		iif(backup.id = present.id,
			backup.updated > present.updated AND ('version', backup.id || ' ' || backup.updated) NOT IN (
				SELECT kind, key FROM removals),
			lower(backup.email) = lower(nullif(present.email, '')) AND present.id NOT IN (SELECT id FROM ` + name + `))`}
}

var mergedTables = []mergedTable{
	accountTable(core.CollectionNameSuperusers),
	accountTable("users"),
	{name: core.CollectionNameExternalAuths, key: "id", born: createdSQL},
	{name: "invitations", key: "token_hash", born: `expires_at - 7 * 86400000`},
	{name: "tokens", key: "id", backupWins: `backup.id = present.id AND backup.revoked_at > 0`},
	{name: "ended_sessions", key: "token_hash"},
	{name: "barred_addresses", key: "email"},
	{name: "audit", key: "id"},
}

func (m *merger) accessSteps() (steps []func(context.Context) error) {
	for _, table := range mergedTables {
		steps = append(steps, func(ctx context.Context) error { return m.mergeTable(ctx, table) })
	}
	return append(steps, m.keepProviderRules, m.keepSessionSecrets, m.clearSignIns)
}

func (m *merger) mergeTable(ctx context.Context, t mergedTable) error {
	removed := `(SELECT key FROM removals WHERE kind = '` + t.name + `')`
	where := ""
	if t.accounts {
		// PocketBase's installer is nobody's account, and a start makes it again where it is needed.
		where = ` WHERE email != '` + core.DefaultInstallerEmail + `'`
		count, err := one(ctx, m.backup.reader, value[int64], `SELECT count(*) FROM `+t.name+where+` AND id IN `+removed)
		if err != nil {
			return err
		}
		m.RemovedAccounts += count
	}
	if _, err := m.backup.exec(`DELETE FROM ` + t.name + ` WHERE ` + t.key + ` IN ` + removed); err != nil {
		return err
	}
	taken := `present.` + t.key + ` NOT IN ` + removed
	if t.backupWins != "" {
		taken += ` AND NOT EXISTS (SELECT 1 FROM ` + t.name + ` AS backup WHERE ` + t.backupWins + `)`
	}
	return m.copyRows(ctx, t.name, where, taken)
}

// copyRows writes the present rows that meet a condition over the backup's.
func (m *merger) copyRows(ctx context.Context, table, where, condition string) error {
	// An admin may have added or dropped a field of accounts since the backup.
	const columnsSQL = `SELECT format('"%w"', name) FROM pragma_table_info(?)`
	columns, err := all(ctx, m.present.reader, value[string], columnsSQL, table)
	if err != nil {
		return err
	}
	inBackup, err := all(ctx, m.backup.reader, value[string], columnsSQL, table)
	if err != nil {
		return err
	}
	columns = slices.DeleteFunc(columns, func(column string) bool { return !slices.Contains(inBackup, column) })
	list := strings.Join(columns, ", ")
	return m.pipe(ctx, `SELECT `+list+` FROM `+table+where, fmt.Sprintf(
		`WITH present (%[2]s) AS (VALUES (?%[3]s)) REPLACE INTO %[1]s (%[2]s) SELECT * FROM present WHERE %[4]s`,
		table, list, strings.Repeat(", ?", len(columns)-1), condition))
}

// keepProviderRules keeps a domain that was shut out from signing in again. Another inbox's rules say nothing
// about the backup's people.
func (m *merger) keepProviderRules(ctx context.Context) error {
	if m.OtherInbox {
		return nil
	}
	return m.copyRows(ctx, "provider_rules", "", "TRUE")
}

// keepSessionSecrets keeps the secrets that sign sessions, which the dashboard changes to end them all.
func (m *merger) keepSessionSecrets(ctx context.Context) error {
	if m.OtherInbox {
		return nil
	}
	return m.pipe(ctx, `SELECT options ->> '$.authToken.secret', id FROM _collections WHERE type = 'auth'`,
		`UPDATE _collections SET options = json_set(options, '$.authToken.secret', ?) WHERE id = ?`)
}

// clearSignIns ends the sign-ins that were under way in the backup, and unlinks providers from accounts that are gone.
func (m *merger) clearSignIns(context.Context) error {
	_, err := m.backup.exec(`
		DELETE FROM _otps;
		DELETE FROM _mfas;
		DELETE FROM _externalAuths WHERE collectionRef IN (SELECT id FROM _collections WHERE name = 'users')
			AND recordRef NOT IN (SELECT id FROM users)`)
	return err
}
