package store

import (
	"github.com/pocketbase/dbx"
	_ "modernc.org/sqlite" // the driver that Connect names
)

// Connect opens a SQLite file for PocketBase. Unlike PocketBase's own settings,
// a commit is synced to disk before it returns, and deleted bytes are
// overwritten. Both are in the DSN because idle connections are recycled.
func Connect(path string) (*dbx.DB, error) {
	// busy_timeout comes first: switching to WAL may have to wait for a lock.
	return dbx.Open("sqlite", path+"?_pragma=busy_timeout(10000)"+
		"&_pragma=journal_mode(WAL)"+
		"&_pragma=journal_size_limit(200000000)"+
		"&_pragma=wal_autocheckpoint("+fullLog+")"+
		"&_pragma=synchronous(FULL)"+
		"&_pragma=secure_delete(ON)"+
		"&_pragma=foreign_keys(ON)"+
		"&_pragma=temp_store(MEMORY)"+
		"&_pragma=cache_size(-16000)"+
		"&_txlock=immediate&_defensive=1")
}
