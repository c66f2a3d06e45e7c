// Package record holds what the rules of Onceover's collections share. Each collection's own rules are in its area.
package record

import (
	"database/sql"
	"errors"

	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"
)

// Invalid is an error that the dashboard shows beside the field.
func Invalid(field, message string) error {
	return validation.Errors{field: validation.NewError("validation_invalid_value", message)}
}

// Problem returns the message of a failed validation and the field that it is
// about, or ok false for any other error.
func Problem(err error) (field, message string, ok bool) {
	fields, ok := errors.AsType[validation.Errors](err)
	for name, cause := range fields {
		if field == "" || name < field {
			field = name
			message = cause.Error()
		}
	}
	return field, message, ok
}

// InOneTransaction writes a record, and runs follow, in one transaction.
func InOneTransaction(e *core.RecordEvent, follow func(txApp core.App) error) error {
	app := e.App
	defer func() { e.App = app }()
	return app.RunInTransaction(func(txApp core.App) error {
		e.App = txApp
		if err := e.Next(); err != nil {
			return err
		}
		return follow(txApp)
	})
}

// IgnoreNoRows is for a look-up in which finding nothing is no error.
func IgnoreNoRows(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// SourceNeeded is a refusal to delete a source, which the pages and the dashboard both show.
func SourceNeeded(message string) error {
	return router.NewBadRequestError(message, Invalid("source", message))
}
