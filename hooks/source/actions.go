package source

import (
	"context"
	"errors"

	"github.com/pocketbase/pocketbase/core"
)

// These actions save the source's record, so they meet its rules, and the audit trail has what they change.

// Archive makes a source's URL answer 404. Its events are kept.
func Archive(ctx context.Context, app core.App, id string) error {
	return update(ctx, app, id, func(source *core.Record) { source.Set("archived", true) })
}

// Restore undoes [Archive].
func Restore(ctx context.Context, app core.App, id string) error {
	return update(ctx, app, id, func(source *core.Record) { source.Set("archived", false) })
}

// Delete deletes a source with its held requests. For one that is still needed, the error is a *router.ApiError
// that says why.
func Delete(app core.App, id string) error {
	source, err := app.FindRecordById("sources", id)
	if err != nil {
		return err
	}
	return app.Delete(source)
}

func update(ctx context.Context, app core.App, id string, change func(*core.Record)) error {
	source, err := app.FindRecordById("sources", id)
	if err != nil {
		return err
	}
	change(source)
	return app.SaveWithContext(context.WithoutCancel(ctx), source)
}

// SaveOfferedKey returns a function that gives a source the secret which its
// sender chose. Of two keys offered at once, only the first is taken.
func SaveOfferedKey(app core.App) func(sourceID, key string) error {
	return func(sourceID, key string) error {
		return app.RunInTransaction(func(tx core.App) error {
			source, err := tx.FindRecordById("sources", sourceID)
			if err != nil {
				return err
			}
			if source.GetString("secret") != "" {
				return errors.New("the source has a secret by now")
			}
			source.Set("secret", key)
			return tx.Save(source)
		})
	}
}
