package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"onceover/hooks/platform/clock"
)

// A checkpoint moves the write-ahead log (the "log" in this file) into the database. SQLite makes one in
// the commit that fills the log, while senders wait. So most of the work is done beforehand, from a read
// connection.
const (
	// fullLog is the size, in pages of 4 KiB, at which a commit checkpoints.
	fullLog = "8000"
	// worthMoving is how many pages make a checkpoint beside the writer worth its sync.
	worthMoving = 500

	checkpointGap = 100 * time.Millisecond
	// A checkpoint this quick leaves the writer little to finish.
	quickCheckpoint = 100 * time.Millisecond
)

// CheckpointAhead does, beside the writer, as much of the next checkpoint as is
// worth doing now. It returns the log's size, which changes with every commit.
func (db *Database) CheckpointAhead() (pages int, err error) {
	var busy, moved int
	err = db.Reader.QueryRow(`PRAGMA wal_checkpoint(NOOP)`).Scan(&busy, &pages, &moved)
	if err != nil || pages-moved < worthMoving {
		return pages, err
	}
	_, err = db.checkpointFromReader()
	return pages, err
}

// checkpointFromReader checkpoints without holding the writer. It then syncs the database itself, since
// SQLite skips that sync when a commit arrived meanwhile, and would leave it all to the writer's
// checkpoint.
func (db *Database) checkpointFromReader() (complete bool, err error) {
	if complete, err = checkpoint(db.Reader); err != nil {
		return false, err
	}
	return complete, db.sync()
}

// CheckpointDuring moves the write-ahead log into the database from a read
// connection until ctx ends. Run it around a long read such as a backup: the
// log grows all through one, and the first commit afterwards would otherwise
// move all of it while senders wait.
func (db *Database) CheckpointDuring(ctx context.Context) (err error) {
	if _, err := db.Writer.Exec(`PRAGMA wal_autocheckpoint = 0`); err != nil {
		return err
	}
	defer func() {
		_, restored := db.Writer.Exec(`PRAGMA wal_autocheckpoint = ` + fullLog)
		err = errors.Join(err, restored)
	}()
	for ctx.Err() == nil && err == nil {
		select {
		case <-time.After(checkpointGap):
		case <-ctx.Done():
		}
		err = db.catchUp()
	}
	return err
}

// catchUp leaves the last few pages to the writer, because the log starts over
// only after a checkpoint that no commit has overtaken.
func (db *Database) catchUp() error {
	started := clock.Start()
	complete, err := db.checkpointFromReader()
	if err == nil && complete && started.Elapsed() < quickCheckpoint {
		_, err = checkpoint(db.Writer)
	}
	return err
}

// checkpoint waits for nobody. It is incomplete while an older read is open.
func checkpoint(db *sql.DB) (complete bool, err error) {
	var busy, pages, moved int
	err = db.QueryRow(`PRAGMA wal_checkpoint(PASSIVE)`).Scan(&busy, &pages, &moved)
	return busy == 0 && moved == pages, err
}
