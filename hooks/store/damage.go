package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// DamageFile records damage beside the database, which may be unable to hold the record itself.
const DamageFile = "damage.json"

var errDamaged = errors.New("the integrity check failed")

// Damage returns the first sign that the file is corrupt, or nil. It outlasts
// good writes and restarts: only CheckWhole clears it.
func (s *Store) Damage() *Fault { return s.file.damage.Load() }

// noteDamage records the damage that err shows, if any, and returns err.
func (s *Store) noteDamage(err error) error {
	if !IsDamage(err) {
		return err
	}
	damage := &Fault{Kind: Damaged, Since: s.Clock.Now(), Cause: err.Error()}
	if s.file.damage.CompareAndSwap(nil, damage) {
		slog.Error("the database is damaged; restore a backup", "error", err)
		saved, _ := json.Marshal(damage) // a time and strings always encode
		if err := os.WriteFile(s.file.damagePath(), saved, 0o600); err != nil {
			slog.Warn("could not record the damage", "error", err)
		}
	}
	return err
}

func (f *dataFile) damagePath() string { return filepath.Join(filepath.Dir(f.path), DamageFile) }

func (s *Store) loadDamage() {
	if saved, err := os.ReadFile(s.file.damagePath()); err == nil {
		damage := &Fault{Kind: Damaged, Since: s.Clock.Now()}
		_ = json.Unmarshal(saved, damage) // a record that was cut short still means damage
		s.file.damage.Store(damage)
	}
}

// CheckWhole runs CheckFile on the store's own file, and records or clears the
// damage. The write-ahead log cannot start over meanwhile; a Sweep is gentler.
func (s *Store) CheckWhole(ctx context.Context) error {
	if err := s.CheckFiles(); err != nil {
		return err
	}
	before := s.Damage()
	if err := CheckFile(ctx, s.file.path); err != nil {
		return s.noteDamage(err)
	}
	if before != nil && s.file.damage.CompareAndSwap(before, nil) {
		slog.Info("the database is sound again")
		_ = os.Remove(s.file.damagePath()) // if it stays, the next start checks again
	}
	return nil
}

// CheckFile runs SQLite's full integrity check on a database, which may be in
// use. IsDamage tells a finding from a failure to look.
func CheckFile(ctx context.Context, path string) error {
	db, err := openToRead(path)
	if err != nil {
		return err
	}
	defer db.Close()
	result, err := one(ctx, db, value[string], `PRAGMA integrity_check(1)`)
	if err == nil && result != "ok" {
		err = fmt.Errorf("%w: %s", errDamaged, result[strings.LastIndexByte(result, '\n')+1:])
	}
	return err
}

// AppliedMigrations lists the migrations that a database file has had. A file
// that PocketBase never opened has none.
func AppliedMigrations(ctx context.Context, path string) ([]string, error) {
	db, err := openToRead(path)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	has, err := one(ctx, db, value[bool], `SELECT count(*) FROM pragma_table_info('_migrations') WHERE name = 'file'`)
	if err != nil || !has {
		return nil, err
	}
	return all(ctx, db, value[string], `SELECT file FROM _migrations ORDER BY file`)
}

// openToRead neither creates the file nor changes it.
func openToRead(path string) (*sql.DB, error) {
	return sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?mode=ro&_pragma=busy_timeout(10000)")
}
