package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/pocketbase/pocketbase/core"
)

// MaxSavedSearches is how many one account can have.
const MaxSavedSearches = 30

// The reasons why a search is not saved.
var (
	ErrNameTaken       = errors.New("another search has this name")
	ErrTooManySearches = errors.New("there is no room for another search")
)

// SavedSearch is the feed's parameters under a name.
type SavedSearch struct{ ID, Name, Query string }

func (s *SavedSearch) columns() []any { return []any{&s.ID, &s.Name, &s.Query} }

// SavedSearches returns an account's, by name.
func (s *Store) SavedSearches(ctx context.Context, account string) ([]SavedSearch, error) {
	return savedSearches(ctx, s.reader, account)
}

func savedSearches(ctx context.Context, q querier, account string) ([]SavedSearch, error) {
	return all(ctx, q, (*SavedSearch).columns,
		`SELECT id, name, query FROM saved_searches WHERE account = ? ORDER BY name`, account)
}

// SaveSearch adds a search or, if the account has saved it before, renames it.
func (s *Store) SaveSearch(account, name, query string) error {
	return s.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM saved_searches WHERE account = ? AND query = ?`, account, query); err != nil {
			return err
		}
		saved, err := savedSearches(context.Background(), tx, account)
		if err != nil {
			return err
		}
		if len(saved) >= MaxSavedSearches {
			return ErrTooManySearches
		}
		added, err := affected(tx.Exec(`INSERT OR IGNORE INTO saved_searches VALUES (?, ?, ?, ?)`,
			account, name, core.GenerateDefaultRandomId(), query))
		if err == nil && added == 0 {
			return ErrNameTaken
		}
		return err
	})
}

// DeleteSearch removes one of an account's searches and returns it, or ErrNotFound.
func (s *Store) DeleteSearch(account, id string) (deleted SavedSearch, err error) {
	err = s.write(func(tx *sql.Tx) error {
		deleted, err = one(context.Background(), tx, (*SavedSearch).columns,
			`DELETE FROM saved_searches WHERE account = ? AND id = ? RETURNING id, name, query`, account, id)
		return err
	})
	return deleted, err
}

// MoveSearches hands an account's searches to the one that replaces it, in the transaction that does so.
func MoveSearches(txApp core.App, from, to string) error {
	_, err := executorOf(txApp).Exec(`UPDATE OR IGNORE saved_searches SET account = ? WHERE account = ?`, to, from)
	return err
}
