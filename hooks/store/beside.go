package store

import "path/filepath"

// OpenBeside opens a data folder's database for a command, while a server may be
// running on it. Unlike PocketBase's bootstrap, it touches nothing else in the folder.
func OpenBeside(dir string) (s *Store, closeIt func() error, err error) {
	path := filepath.Join(dir, "data.db")
	db, err := Connect(path)
	if err != nil {
		return nil, nil, err
	}
	return open(db.DB(), db.DB(), path), db.Close, nil
}
