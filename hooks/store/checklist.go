package store

import "context"

// ChecklistHidden reports whether the new admin's checklist is gone for good.
func (s *Store) ChecklistHidden(ctx context.Context) (bool, error) {
	return one(ctx, s.reader, value[bool], `SELECT hidden FROM checklist WHERE id = 1`)
}

// HideChecklist takes it away for every admin.
func (s *Store) HideChecklist() error {
	_, err := s.exec(`UPDATE checklist SET hidden = 1`)
	return err
}
