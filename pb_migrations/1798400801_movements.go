package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// What events report about money, the movements that follow from it, and their totals.
func init() {
	m.Register(execute(`
		-- An account is the reports that name each other, numbered after the first of them. 0 is none yet.
		-- claim is JSON, with each id as a hash: object and order_name are the only text of the sender's.
		-- Reports of one amount from one payer share a twin, which is negative in those that may repeat another.
		CREATE TABLE money_reports (
			id         INTEGER PRIMARY KEY AUTOINCREMENT,
			seq        INTEGER NOT NULL,
			source     TEXT NOT NULL,
			account    INTEGER NOT NULL DEFAULT 0,
			at         INTEGER NOT NULL,
			twin       INTEGER NOT NULL,
			claim      TEXT NOT NULL,
			object     TEXT NOT NULL,
			order_name TEXT NOT NULL
		);
		CREATE INDEX money_reports_seq ON money_reports (seq);
		CREATE INDEX money_reports_account ON money_reports (account);
		CREATE INDEX money_reports_twin ON money_reports (twin, at) WHERE twin != 0;

		CREATE TABLE money_keys (key INTEGER PRIMARY KEY, account INTEGER NOT NULL);
		CREATE INDEX money_keys_account ON money_keys (account);

		-- The accounts whose movements are to be worked out again.
		CREATE TABLE money_queue (account INTEGER PRIMARY KEY);

		-- report is the first that told of it. amount is in ten-thousandths.
		-- tally is 'counted', or why it is left out, or '' for a test and for money that did not move after all.
		CREATE TABLE movements (
			report     INTEGER PRIMARY KEY,
			account    INTEGER NOT NULL,
			source     TEXT NOT NULL,
			kind       TEXT NOT NULL,
			state      TEXT NOT NULL,
			amount     INTEGER NOT NULL,
			currency   TEXT NOT NULL,
			at         INTEGER NOT NULL,
			changed_at INTEGER NOT NULL,
			doubt      TEXT NOT NULL,
			test       INTEGER NOT NULL,
			tally      TEXT NOT NULL
		);
		CREATE INDEX movements_account ON movements (account);
		CREATE INDEX movements_at ON movements (at);

		-- The sums over movements for each hour and each UTC day; span is its length. An amount is summed in
		-- two parts, so that no sender's numbers can make it overflow.
		CREATE TABLE money_totals (
			span INTEGER, start INTEGER, source TEXT, kind TEXT, currency TEXT, tally TEXT,
			major INTEGER NOT NULL, minor INTEGER NOT NULL, count INTEGER NOT NULL,
			PRIMARY KEY (span, start, source, kind, currency, tally)
		) WITHOUT ROWID;

		CREATE TRIGGER movements_count AFTER INSERT ON movements WHEN new.tally != '' BEGIN
			INSERT INTO money_totals
			SELECT column1, new.at - new.at % column1, new.source, new.kind, new.currency, new.tally,
				new.amount / 10000, new.amount % 10000, 1
			FROM (VALUES (3600000), (86400000)) WHERE true
			ON CONFLICT DO UPDATE SET major = major + excluded.major, minor = minor + excluded.minor, count = count + 1;
		END;

		CREATE TRIGGER movements_uncount AFTER DELETE ON movements WHEN old.tally != '' BEGIN
			INSERT INTO money_totals
			SELECT column1, old.at - old.at % column1, old.source, old.kind, old.currency, old.tally,
				old.amount / 10000, old.amount % 10000, 0
			FROM (VALUES (3600000), (86400000)) WHERE true
			ON CONFLICT DO UPDATE SET major = major - excluded.major, minor = minor - excluded.minor, count = count - 1;
		END;

		CREATE TRIGGER money_reports_delete AFTER DELETE ON money_reports WHEN old.account != 0 BEGIN
			INSERT OR IGNORE INTO money_queue VALUES (old.account);
			INSERT OR IGNORE INTO money_queue SELECT account FROM money_reports
			WHERE old.twin > 0 AND twin != 0 AND twin = -old.twin AND +account != 0
				AND at BETWEEN old.at - 3600000 AND old.at + 3600000;
		END;

		CREATE TRIGGER events_delete_money_reports AFTER DELETE ON events BEGIN
			DELETE FROM money_reports WHERE seq = old.seq;
		END;

		-- The indexer reads reports, so it goes through the stored events of the sources that can have any.
		UPDATE search_rules SET below = (SELECT seq + 1 FROM cursors WHERE name = 'search')
		WHERE source IN (SELECT id FROM sources WHERE preset IN (
			'generic', 'custom', 'standard-webhooks', 'cloudevents', 'adyen', 'chargebee', 'checkout', 'gocardless',
			'lemon-squeezy', 'mollie', 'paddle', 'paypal', 'paystack', 'razorpay', 'shopify', 'square', 'stripe',
			'woocommerce'));

		-- If the oldest events are pruned by now, this is when the last of them arrived. Their money is not known.
		CREATE TABLE money_gap (until TEXT NOT NULL);
		INSERT INTO money_gap SELECT created_at FROM (
			SELECT created_at, removed FROM events INDEXED BY events_seq
			WHERE seq > 0 AND seq < coalesce((SELECT min(seq) FROM bodies), 1 << 62) ORDER BY seq DESC LIMIT 1
		) WHERE removed = 'pruned';
	`), irreversible)
}
