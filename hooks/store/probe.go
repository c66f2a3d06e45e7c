package store

import "database/sql"

// Probe writes as much as a few events take, to learn whether a fault is over.
// A smaller write proves nothing: it can fit in space that the files already hold.
func (s *Store) Probe() error {
	return s.ProbeWith(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO write_probe (filler) VALUES (zeroblob(256 * 1024)); DELETE FROM write_probe`)
		return err
	})
}
