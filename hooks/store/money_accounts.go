package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
)

const (
	// An account with more than manyReports loses those that only repeat others. If it then still has fullAccount,
	// it takes no more, which bounds the work that one event causes.
	manyReports, fullAccount = 100, 500
	// stepReports bounds the reports that are weighed in one transaction, beyond those of its first account.
	stepReports = 300

	twinSQL = ` twin != 0 AND twin = -r.twin AND at BETWEEN r.at - 3600000 AND r.at + 3600000 `
	// unweighedSQL holds while the ledger has work.
	unweighedSQL = `(EXISTS (SELECT 1 FROM money_reports WHERE account = 0) OR EXISTS (SELECT 1 FROM money_queue))`
)

// Weigh gives at most limit new reports their accounts, and replaces the movements of as many changed accounts by
// what weigh makes of their reports. It returns whether there was anything to do.
func (s *Store) Weigh(ctx context.Context, limit int, weigh func([]MoneyReport) []Movement) (worked bool, err error) {
	if worked, err = one(ctx, s.reader, value[bool], `SELECT `+unweighedSQL); err != nil || !worked {
		return false, err
	}
	return true, s.writeUnsynced(func(tx *sql.Tx) error {
		queued, err := one(ctx, tx, value[int], `SELECT count(*) FROM (SELECT 1 FROM money_queue LIMIT ?) AS few`, limit)
		if err != nil {
			return err
		}
		if err := openAccounts(ctx, tx, limit-queued); err != nil {
			return err
		}
		return weighQueued(ctx, tx, limit, weigh)
	})
}

// account is one in the making: its number, and how many reports it has.
type account struct {
	id, size int64
	merged   *account
}

func (a *account) root() *account {
	for a != nil && a.merged != nil {
		a = a.merged
	}
	return a
}

func (c Claim) keys() []int64 { return slices.Concat(c.IDs, c.Of, c.Has) }

// openAccounts puts new reports into the accounts that their ids lead to, merges those, and queues them.
func openAccounts(ctx context.Context, tx *sql.Tx, limit int) error {
	reports, err := all(ctx, tx, (*MoneyReport).columns,
		`SELECT `+reportColumns+` FROM money_reports r WHERE account = 0 ORDER BY id LIMIT ?`, limit)
	if err != nil || len(reports) == 0 {
		return err
	}
	byKey, known, err := accountsOf(ctx, tx, reports)
	if err != nil {
		return err
	}
	homes := make([]*account, len(reports))
	var crowded seqList
	for i, r := range reports {
		home := &account{id: r.ID, size: 1}
		for _, key := range r.keys() {
			switch other := byKey[key].root(); {
			case other == nil:
				byKey[key] = home
			case other == home:
			case other.size+home.size <= fullAccount:
				other.size += home.size
				home.merged, home = other, other
			case len(r.IDs) == 0 || slices.Contains(r.IDs, key):
				crowded = append(crowded, r.ID)
			}
		}
		homes[i] = home
	}
	var placed, keys, merges [][2]int64
	for i, r := range reports {
		placed = append(placed, [2]int64{r.ID, homes[i].root().id})
	}
	for key, a := range byKey {
		keys = append(keys, [2]int64{key, a.root().id})
	}
	for _, a := range known {
		if a.merged != nil {
			merges = append(merges, [2]int64{a.id, a.root().id})
		}
	}
	_, err = tx.Exec(`
		UPDATE money_reports SET account = p.value ->> 1 FROM json_each(?1) p WHERE money_reports.id = p.value ->> 0;
		UPDATE money_reports SET account = p.value ->> 1 FROM json_each(?3) p WHERE account = p.value ->> 0;
		UPDATE money_keys SET account = p.value ->> 1 FROM json_each(?3) p WHERE account = p.value ->> 0;
		DELETE FROM movements WHERE account IN (SELECT value ->> 0 FROM json_each(?3));
		INSERT OR IGNORE INTO money_keys SELECT value ->> 0, value ->> 1 FROM json_each(?2);
		UPDATE money_reports SET claim = json_set(claim, '$.doubt', ?5) WHERE id IN (SELECT value FROM json_each(?4));
		INSERT OR IGNORE INTO money_queue SELECT value ->> 1 FROM json_each(?1);
		INSERT OR IGNORE INTO money_queue SELECT t.account FROM (
			SELECT twin, min(at) AS first, max(at) AS last FROM money_reports
			WHERE id IN (SELECT value ->> 0 FROM json_each(?1)) AND +twin > 0 GROUP BY +twin, at / 3600000
		) r CROSS JOIN money_reports t INDEXED BY money_reports_twin
			ON t.twin != 0 AND t.twin = -r.twin AND t.at BETWEEN r.first - 3600000 AND r.last + 3600000
		WHERE EXISTS (SELECT 1 FROM movements WHERE account = t.account AND doubt = '')`,
		pairList(placed), pairList(keys), pairList(merges), crowded, string(NoID))
	return err
}

// pairList passes pairs of numbers to a query, as JSON.
func pairList(pairs [][2]int64) string {
	text, _ := json.Marshal(append([][2]int64{}, pairs...)) // numbers always encode
	return string(text)
}

// accountsOf returns the accounts that the reports' ids lead to, by id and by number.
func accountsOf(ctx context.Context, tx *sql.Tx, reports []MoneyReport) (byKey, known map[int64]*account, err error) {
	var keys seqList
	for _, r := range reports {
		keys = append(keys, r.keys()...)
	}
	rows, err := all(ctx, tx, func(row *[3]int64) []any { return []any{&row[0], &row[1], &row[2]} }, `
		SELECT key, account, (SELECT count(*) FROM money_reports WHERE account = k.account)
		FROM money_keys k WHERE key IN `+listed, keys)
	byKey, known = map[int64]*account{}, map[int64]*account{}
	for _, row := range rows {
		if known[row[1]] == nil {
			known[row[1]] = &account{id: row[1], size: row[2]}
		}
		byKey[row[0]] = known[row[1]]
	}
	return byKey, known, err
}

func weighQueued(ctx context.Context, tx *sql.Tx, limit int, weigh func([]MoneyReport) []Movement) error {
	queued, err := all(ctx, tx, func(a *account) []any { return []any{&a.id, &a.size} }, `
		SELECT account, (SELECT count(*) FROM money_reports WHERE account = q.account)
		FROM money_queue q ORDER BY account LIMIT ?`, limit)
	if err != nil {
		return err
	}
	var ids, empty seqList
	for i, size := 0, int64(0); i < len(queued) && size < stepReports; i++ {
		a := queued[i]
		ids, size = append(ids, a.id), size+a.size
		if a.size == 0 {
			empty = append(empty, a.id)
		} else if a.size > manyReports {
			if _, err := tx.Exec(dropRepeatsSQL, a.id); err != nil {
				return err
			}
		}
	}
	reports, err := all(ctx, tx, func(r *MoneyReport) []any { return append(r.columns(), &r.HasTwin) }, `
		SELECT `+reportColumns+`,
			r.twin < 0 AND EXISTS (SELECT 1 FROM money_reports WHERE`+twinSQL+`AND +account != r.account)
		FROM money_reports r WHERE r.account IN `+listed, ids)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(`
		DELETE FROM movements WHERE account IN `+listed+`;
		DELETE FROM money_queue WHERE account IN `+listed+`;
		DELETE FROM money_keys WHERE account IN (SELECT value FROM json_each(?2))`, ids, empty); err != nil {
		return err
	}
	byAccount := map[int64][]MoneyReport{}
	for _, r := range reports {
		byAccount[r.Account] = append(byAccount[r.Account], r)
	}
	var movements []Movement
	for _, id := range ids {
		if len(byAccount[id]) > 0 {
			movements = append(movements, weigh(byAccount[id])...)
		}
	}
	return insertMovements(tx, movements)
}

// dropRepeatsSQL keeps the first and the last report of each claim, as of an order that is updated every minute.
const dropRepeatsSQL = `DELETE FROM money_reports WHERE id IN (SELECT id FROM (
		SELECT id, lag(id) OVER same AS earlier, lead(id) OVER same AS later FROM money_reports
		WHERE account = ? AND claim -> 'ids' IS NOT NULL WINDOW same AS (PARTITION BY claim ORDER BY at, seq)
	) WHERE earlier AND later)`
