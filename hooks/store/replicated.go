package store

import (
	"context"

	"onceover/hooks/platform/sqlite"
)

// Replica is the database's copy in a bucket.
type Replica interface {
	// Through is the seq up to which it has the events, and Wait returns nil once it has all that is committed.
	Through() int64
	Wait(context.Context) error
}

// AwaitReplica returns nil once an event would outlive the loss of this disk. Nothing may pass it on before that, or
// the sender's retry would be a new event to the next instance, and reach the app again.
func (s *Store) AwaitReplica(ctx context.Context, seq int64) error {
	if s.Replica == nil || seq <= s.Replica.Through() {
		return nil
	}
	return s.Replica.Wait(ctx)
}

// LogEndOfFile is [Store.LogEnd] for a database that is not open.
func LogEndOfFile(ctx context.Context, path string) (int64, error) {
	db, err := sqlite.OpenToRead(path)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	return one(ctx, db, value[int64], logEndSQL)
}
