package settings

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
)

// Saved returns what is saved, by name. It has secrets, and nothing from the variables.
func (s *Service) Saved() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.saved)
}

// Hold keeps others from saving until release is called. Call it before the transaction for SaveIn begins,
// since a save that is under way waits for the database.
func (s *Service) Hold() (release func()) {
	s.saving.Lock()
	return s.saving.Unlock
}

// SaveIn is Save as part of a transaction, for a file: the changes are in force once that is committed.
// It reports whether they change anything, and may return a [variable.Error].
func (s *Service) SaveIn(ctx context.Context, txApp core.App, changes Changes) (changed bool, err error) {
	s.mu.Lock()
	v, saved, err := s.draft(changes)
	changed = describe(s.saved, saved, slices.Collect(maps.Keys(saved))) != ""
	s.mu.Unlock()
	if !changed { // what is saved may not fit the variables, but that is not the file's fault
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if err := store.SaveSettingsIn(txApp, listOf(saved)); err != nil {
		return false, fmt.Errorf("save the settings: %w", err)
	}
	txApp.TxInfo().OnComplete(func(failure error) error {
		if failure != nil {
			return nil //nolint:nilerr // the transaction reports its own failure
		}
		return s.putInForce(ctx, v, saved)
	})
	return true, nil
}

// SetByFile keeps the page from changing the settings that the server's file owns. Call it before any is served.
func (s *Service) SetByFile(names []string) { s.byFile = names }

// ByFile reports whether the server's file owns a setting. A variable still wins over it.
func (s *Service) ByFile(name string) bool { return slices.Contains(s.byFile, name) }
