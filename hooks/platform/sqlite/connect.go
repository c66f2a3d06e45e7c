package sqlite

import (
	"database/sql"

	"github.com/pocketbase/dbx"
	modernc "modernc.org/sqlite"
)

// Connect opens a SQLite file for PocketBase. Unlike PocketBase's own settings,
// a commit is synced to disk before it returns, and deleted bytes are
// overwritten. Both are in the DSN because idle connections are recycled.
func Connect(path string) (*dbx.DB, error) { return connect(path, false) }

// ConnectReplicated is Connect for a file whose checkpoints are made by whoever copies its write-ahead log. Any that
// is asked for through these connections, as PocketBase does in a backup, is not made.
func ConnectReplicated(path string) (*dbx.DB, error) { return connect(path, true) }

func connect(path string, replicated bool) (*dbx.DB, error) {
	checkpointAt := fullLog
	if replicated {
		checkpointAt = "0"
	}
	// busy_timeout comes first: switching to WAL may have to wait for a lock.
	connector, err := modernc.NewConnector(path + "?_pragma=busy_timeout(10000)" +
		"&_pragma=journal_mode(WAL)" +
		"&_pragma=journal_size_limit(200000000)" +
		"&_pragma=wal_autocheckpoint(" + checkpointAt + ")" +
		"&_pragma=synchronous(FULL)" +
		"&_pragma=fullfsync(ON)&_pragma=checkpoint_fullfsync(ON)" + // on macOS, a plain sync stops at the drive's cache
		"&_pragma=secure_delete(ON)" +
		"&_pragma=foreign_keys(ON)" +
		"&_pragma=temp_store(MEMORY)" +
		"&_pragma=cache_size(-2000)" + // for each connection, and it takes twice that; the system caches the rest
		"&_txlock=immediate&_defensive=1")
	if err != nil {
		return nil, err
	}
	return dbx.NewFromDB(sql.OpenDB(&watchedDriver{connector: connector, replicated: replicated}), "sqlite"), nil
}
