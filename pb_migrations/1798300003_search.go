package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// A search index that keeps no text of its own. Release 1's is still searched
// while its entries are moved over, and is empty afterwards. search_queue now
// holds only the events whose entry is out of date.
func init() {
	m.Register(execute(`
		DROP TRIGGER events_reindex;
		DROP TRIGGER events_delete_search;
		ALTER TABLE search RENAME TO search_v1;
		INSERT INTO search_v1 (search_v1, rank) VALUES ('secure-delete', 0);
		-- With this, the parts that the conversion adds cannot make FTS5 set a purge's merge aside.
		INSERT INTO search_v1 (search_v1, rank) VALUES ('usermerge', 2);

		CREATE VIRTUAL TABLE search USING fts5 (
			words, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
		);

		-- A job merges the index in small steps. FTS5's own merges would hold the writer for 100 ms and more.
		INSERT INTO search (search, rank) VALUES ('automerge', 0);
		INSERT INTO search (search, rank) VALUES ('deletemerge', 25);

		-- A deleted entry's words stay in an index until it is merged. A purge is owed while asked is above done.
		CREATE TABLE search_purge (asked INTEGER NOT NULL, done INTEGER NOT NULL);
		INSERT INTO search_purge VALUES (0, 0);

		CREATE TRIGGER events_delete_search AFTER DELETE ON events BEGIN
			DELETE FROM search WHERE rowid = old.seq;
			DELETE FROM search_v1 WHERE rowid = old.seq;
			DELETE FROM search_queue WHERE seq = old.seq;
			UPDATE search_purge SET asked = asked + 1;
		END;
	`), irreversible)
}
