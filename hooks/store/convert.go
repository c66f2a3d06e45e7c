package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
)

// Conversion is how far the events that release 1 stored have been converted.
type Conversion struct {
	Done, Total int64
	Running     bool
}

// Conversion returns its progress.
func (s *Store) Conversion(ctx context.Context) (Conversion, error) {
	return one(ctx, s.reader, func(c *Conversion) []any { return []any{&c.Done, &c.Total, &c.Running} },
		`SELECT done, total, below > 0 FROM conversion`)
}

// Unconverted returns the next events to convert, newest first: at most
// limit, and no more once their bodies pass maxBytes.
func (s *Store) Unconverted(ctx context.Context, limit, maxBytes int) ([]EventWithBody, error) {
	return s.readWithBodies(ctx, maxBytes, `WHERE e.seq < (SELECT below FROM conversion) ORDER BY e.seq DESC LIMIT ?`, limit)

}

// Converted is an event of release 1 as it should be now.
type Converted struct {
	Before, After EventWithBody // they differ where a line held a secret
	Entry         SearchEntry   // of After
}

// Convert packs the bodies of the first events that Unconverted returned, and moves their
// entries to the new search index. With none, it ends the conversion.
func (s *Store) Convert(list []Converted) error {
	if len(list) == 0 {
		// The purge gives back the room of the old index.
		_, err := s.exec(`UPDATE conversion SET below = 0; ` + askPurgeSQL)
		return err
	}
	slices.SortFunc(list, func(a, b Converted) int { return cmp.Compare(a.After.Seq, b.After.Seq) })
	seqs := make(seqList, len(list))
	entries := make([]SearchEntry, len(list))
	bodies := map[int64][]byte{}
	var read seqList // a dead letter keeps its body as it is
	for i, c := range list {
		seqs[i], entries[i] = c.After.Seq, c.Entry
		if !c.After.Skipped {
			read = append(read, seqs[i])
			bodies[seqs[i]] = pack(c.After.Body.head, c.After.Body.Bytes)
		}
	}
	return s.writeUnsynced(func(tx *sql.Tx) error {
		// Deleted together and written anew, the rows fill their pages. One that
		// is missing has been pruned or erased since it was read.
		kept, err := all(context.Background(), tx, value[int64],
			`DELETE FROM bodies WHERE seq IN `+listed+` AND size IS NULL RETURNING seq`, read)
		if err != nil {
			return err
		}
		for _, c := range list {
			if b := c.After.Body; slices.Contains(kept, c.After.Seq) {
				if _, err := tx.Exec(insertBodySQL, c.After.Seq, b.Fingerprint, b.Line, b.ContentType,
					bodies[c.After.Seq], len(b.Bytes), b.Checked, nil); err != nil {
					return err
				}
			}
			if err := rewordUnlessEdited(tx, c.Before.Event, c.After.Event); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(`
			INSERT OR IGNORE INTO summary_corrections SELECT seq, '', '', '' FROM events
			WHERE seq IN `+listed+` AND summary_by = 'admin';
			UPDATE conversion SET below = ?2, done = min(total, done + ?3) WHERE below > ?2;
			DELETE FROM search_v1 WHERE rowid IN `+listed, seqs, seqs[0], len(seqs)); err != nil {
			return err
		}
		return index(tx, entries)
	})
}

func rewordUnlessEdited(tx *sql.Tx, before, after Event) error {
	if before == after {
		return nil
	}
	_, err := tx.Exec(`UPDATE events SET type = ?, summary = ? WHERE seq = ? AND type = ? AND summary = ?`,
		after.Type, after.Summary, before.Seq, before.Type, before.Summary)
	return err
}
