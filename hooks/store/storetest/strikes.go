package storetest

import (
	"os"
	"path/filepath"

	"onceover/hooks/platform/worker"
)

// Strikes returns a loop's strikes, read from the JSON that the last process left. It lists no dead letters.
func (db *DB) Strikes(left string) *worker.Strikes {
	path := filepath.Join(db.t.TempDir(), "strikes")
	db.Must(os.WriteFile(path, []byte(left), 0o600))
	strikes := worker.OpenStrikes(path, noDeadLetters{})
	db.t.Cleanup(func() { db.Must(strikes.Close()) })
	return strikes
}

type noDeadLetters struct{}

func (noDeadLetters) Has(string, int64) bool                { return false }
func (noDeadLetters) Retrying(string) (int64, bool)         { return 0, false }
func (noDeadLetters) Add(string, int64, worker.Cause) error { return nil }
func (noDeadLetters) Remove(string, int64) error            { return nil }
