package summary

import (
	"context"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/payload"
	"onceover/hooks/store"
)

// The actions in this file save through the request's app, which adds them to the audit trail. They fail as
// [record.Problem] reads it when a wording's rules refuse the save.

// SaveWording adds a wording or, given its ID, changes it, and makes it active. It returns it as stored.
func SaveWording(ctx context.Context, app core.App, w store.Wording) (store.Wording, error) {
	row, err := wordingRecord(app, w.ID)
	if err != nil {
		return w, err
	}
	row.Set("source", w.SourceID)
	row.Set("type", w.Type)
	row.Set("template", w.Template)
	row.Set("new_only", w.NewOnly)
	return activate(ctx, app, row)
}

// ApproveWording makes a stored wording active, like [SaveWording].
func ApproveWording(ctx context.Context, app core.App, id string) (store.Wording, error) {
	row, err := wordingRecord(app, id)
	if err != nil {
		return store.Wording{}, err
	}
	return activate(ctx, app, row)
}

func activate(ctx context.Context, app core.App, row *core.Record) (store.Wording, error) {
	row.Set("state", string(store.WordingActive))
	err := app.SaveWithContext(ctx, row)
	return inUse(row), err
}

// RejectWording refuses a proposal or turns a wording off, and returns the state that it had.
func RejectWording(ctx context.Context, app core.App, id string) (was store.WordingState, err error) {
	row, err := app.FindRecordById("wordings", id)
	if err != nil {
		return "", err
	}
	was = store.WordingState(row.GetString("state"))
	row.Set("state", string(store.WordingRejected))
	return was, app.SaveWithContext(ctx, row)
}

// wordingRecord returns a new record for the id "".
func wordingRecord(app core.App, id string) (*core.Record, error) {
	if id == "" {
		collection, err := app.FindCachedCollectionByNameOrId("wordings")
		if err != nil {
			return nil, err
		}
		return core.NewRecord(collection), nil
	}
	return app.FindRecordById("wordings", id)
}

// Propose returns the function that saves a model's template for an admin to review.
func Propose(app core.App) func(store.Wording) error {
	return func(w store.Wording) error {
		row, err := wordingRecord(app, "")
		if err != nil {
			return err
		}
		row.Set("source", w.SourceID)
		row.Set("type", w.Type)
		row.Set("template", w.Template)
		row.Set("by", payload.Line(w.By, 300))
		row.Set("state", string(store.WordingProposed))
		return app.Save(row)
	}
}
