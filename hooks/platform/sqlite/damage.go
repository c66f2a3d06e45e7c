package sqlite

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

// ErrDamaged is damage that a check found, and that SQLite gave no error for.
var ErrDamaged = errors.New("the integrity check failed")

// Damage returns the first sign that the file is corrupt, or nil. It outlasts
// good writes and restarts: only CheckWhole clears it.
func (db *Database) Damage() *Fault { return db.damage.Load() }

// NoteDamage records the damage that err shows, if any, and returns err.
func (db *Database) NoteDamage(err error) error {
	if !IsDamage(err) {
		return err
	}
	damage := &Fault{Kind: Damaged, Since: db.clock.Now(), Cause: err.Error()}
	if db.damage.CompareAndSwap(nil, damage) {
		slog.Error("the database is damaged; restore a backup", "error", err)
		saved, _ := json.Marshal(damage) // a time and strings always encode
		if err := os.WriteFile(db.damagePath(), saved, 0o600); err != nil {
			slog.Warn("could not record the damage", "error", err)
		}
	}
	return err
}

func (db *Database) damagePath() string { return filepath.Join(filepath.Dir(db.path), DamageFile) }

func (db *Database) loadDamage() {
	if saved, err := os.ReadFile(db.damagePath()); err == nil {
		damage := &Fault{Kind: Damaged, Since: db.clock.Now()}
		_ = json.Unmarshal(saved, damage) // a record that was cut short still means damage
		db.damage.Store(damage)
	}
}

// CheckWhole runs CheckFile on this database's file, and records or clears the
// damage. The write-ahead log cannot start over meanwhile; a Sweep is gentler.
func (db *Database) CheckWhole(ctx context.Context) error {
	if err := db.CheckFiles(); err != nil {
		return err
	}
	before := db.Damage()
	if err := CheckFile(ctx, db.path); err != nil {
		return db.NoteDamage(err)
	}
	if before != nil && db.damage.CompareAndSwap(before, nil) {
		slog.Info("the database is sound again")
		_ = os.Remove(db.damagePath()) // if it stays, the next start checks again
	}
	return nil
}

// CheckFile runs SQLite's full integrity check on a database, which may be in
// use. IsDamage tells a finding from a failure to look.
func CheckFile(ctx context.Context, path string) error {
	db, err := OpenToRead(path)
	if err != nil {
		return err
	}
	defer db.Close()
	var result string
	err = db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&result)
	if err == nil && result != "ok" {
		err = fmt.Errorf("%w: %s", ErrDamaged, result[strings.LastIndexByte(result, '\n')+1:])
	}
	return err
}

// OpenToRead opens a database without creating or changing it.
func OpenToRead(path string) (*sql.DB, error) {
	return sql.Open("sqlite", fileURL(path)+"?mode=ro&_pragma=busy_timeout(10000)")
}

func fileURL(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()
}
