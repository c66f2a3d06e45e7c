package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"sync"
)

// A deleted search entry is only marked. Its words leave the file when the part
// of the index that holds them is merged, and a purge merges all of it.

const askPurgeSQL = `UPDATE search_purge SET asked = asked + 1`

// mergePages is how much of an index one step writes, which takes about 10 ms.
const mergePages = 32

// purge is how far a purge has come. A restart begins it anew.
type purge struct {
	sync.Mutex
	asked int64 // the value of search_purge.asked when it began, which it marks done at its end
	left  []mergeTask
}

// mergeTask is one stage of a purge. It merges until nothing is left to do, and with begin it then starts a
// merge of the whole index. A merge that was under way may have copied the words already, so it does not count.
type mergeTask struct {
	table string
	begin bool
}

// PurgeOwed reports whether the index may still hold words of an erased or deleted event.
func (s *Store) PurgeOwed(ctx context.Context) (bool, error) {
	return one(ctx, s.reader, value[bool], `SELECT asked > done FROM search_purge`)
}

// PurgeStep takes one step of a purge, and reports whether one was owed.
func (s *Store) PurgeStep(ctx context.Context) (worked bool, err error) {
	p := &s.purge
	p.Lock()
	defer p.Unlock()
	if len(p.left) == 0 {
		p.asked, err = one(ctx, s.reader, value[int64], `SELECT iif(asked > done, asked, 0) FROM search_purge`)
		if err != nil || p.asked == 0 {
			return false, err
		}
		for _, table := range []string{"search", "search_v1"} {
			p.left = append(p.left, mergeTask{table, true}, mergeTask{table, false})
		}
	}
	var finished bool
	err = s.writeUnsynced(func(tx *sql.Tx) error {
		task := p.left[0]
		merged, err := merge(tx, task.table, mergePages)
		finished = !merged
		if err == nil && finished && task.begin {
			return beginWholeMerge(tx, task.table)
		}
		if err != nil || !finished || len(p.left) > 1 {
			return err
		}
		_, err = tx.Exec(`
			INSERT INTO search_v1 (search_v1) SELECT 'rebuild' WHERE NOT EXISTS (SELECT 1 FROM search_v1);
			UPDATE search_purge SET done = ?`, p.asked)
		return err
	})
	if err == nil && finished {
		p.left = p.left[1:]
	}
	return true, err
}

// Purge returns once no word of an event that was erased or deleted before the call is left in the database.
func (s *Store) Purge(ctx context.Context) error {
	asked, err := one(ctx, s.reader, value[int64], `SELECT asked FROM search_purge`)
	for err == nil {
		var done bool
		if done, err = one(ctx, s.reader, value[bool], `SELECT done >= ? FROM search_purge`, asked); err != nil || done {
			break
		}
		_, err = s.PurgeStep(ctx)
	}
	return err
}

// MergeStep takes one step of merging the search index, which keeps it quick and gives back
// the room of pruned entries. It reports whether there was anything to merge.
func (s *Store) MergeStep() (merged bool, err error) {
	err = s.writeUnsynced(func(tx *sql.Tx) error {
		merged, err = merge(tx, "search", mergePages)
		return err
	})
	return merged, err
}

// paddingParts is more than the search index's usermerge, and with it less than its crisismerge.
const paddingParts = 16

// beginWholeMerge first pads the search index with deleted parts. FTS5 sets a merge aside, and reports nothing
// to do, while as many new parts are waiting as the merge has. With usermerge of them, it merges those too.
func beginWholeMerge(tx *sql.Tx, table string) error {
	if table == "search" {
		pad := `INSERT INTO search (rowid, words) VALUES (0, 'padding'); DELETE FROM search WHERE rowid = 0;`
		if _, err := tx.Exec(strings.Repeat(pad, paddingParts)); err != nil {
			return err
		}
	}
	_, err := merge(tx, table, -mergePages)
	return err
}

// merge writes about so many pages of an index. A negative number begins a merge of all its parts.
func merge(tx *sql.Tx, table string, pages int) (merged bool, err error) {
	var before, after int64
	if err := tx.QueryRow(`SELECT total_changes()`).Scan(&before); err != nil {
		return false, err
	}
	if _, err := tx.Exec(fmt.Sprintf(`INSERT INTO %[1]s (%[1]s, rank) VALUES ('merge', ?)`, table), pages); err != nil {
		return false, err
	}
	// FTS5's manual gives this way to tell whether it found anything to merge.
	err = tx.QueryRow(`SELECT total_changes()`).Scan(&after)
	return after-before >= 2, err
}
