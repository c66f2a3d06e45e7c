package migrations

import m "github.com/pocketbase/pocketbase/migrations"

// Each event's references. They are looked up through words of its search entry, so
// the indexer stores both at once. Words are now kept as they were written, with no
// stemming, and the index is filled again from where the conversion has come to.
func init() {
	m.Register(execute(`
		CREATE TABLE event_references (seq INTEGER PRIMARY KEY, about TEXT NOT NULL);

		CREATE TRIGGER events_delete_references AFTER DELETE ON events BEGIN
			DELETE FROM event_references WHERE seq = old.seq;
		END;

		DROP TABLE search;
		CREATE VIRTUAL TABLE search USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2');
		INSERT INTO search (search, rank) VALUES ('automerge', 0);
		INSERT INTO search (search, rank) VALUES ('deletemerge', 25);
		-- Merging is most of what a large index costs. Twelve parts at a time, and not four, copies each word about half as often.
		INSERT INTO search (search, rank) VALUES ('usermerge', 12);
		-- With so many parts waiting, an insert merges them itself while senders wait. The default of 16 is too near 12.
		INSERT INTO search (search, rank) VALUES ('crisismerge', 32);
		UPDATE cursors SET seq = (SELECT max(below - 1, 0) FROM conversion) WHERE name = 'search';

		-- The rules by which a source's events were indexed. When they change, its events
		-- are indexed again, newest first: below is where that goes on, and 0 at the end.
		CREATE TABLE search_rules (source TEXT PRIMARY KEY, rules TEXT NOT NULL, below INTEGER NOT NULL) WITHOUT ROWID;

		CREATE TRIGGER sources_delete_search_rules AFTER DELETE ON sources BEGIN
			DELETE FROM search_rules WHERE source = old.id;
		END;
	`), irreversible)
}
