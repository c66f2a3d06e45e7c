// Package records holds the rules for Onceover's collections. They run on every
// save, so the pages, the dashboard and the records API cannot disagree.
package records

import (
	"errors"

	validation "github.com/pocketbase/ozzo-validation/v4"
	"github.com/pocketbase/pocketbase/core"
)

// invalid is an error that the dashboard shows beside the field.
func invalid(field, message string) error {
	return validation.Errors{field: validation.NewError("validation_invalid_value", message)}
}

// Problem returns the message of a failed validation and the field that it is
// about, or ok false for any other error.
func Problem(err error) (field, message string, ok bool) {
	fields, ok := errors.AsType[validation.Errors](err)
	for name, cause := range fields {
		if field == "" || name < field {
			field, message = name, cause.Error()
		}
	}
	return field, message, ok
}

// inOneTransaction writes a record, and runs follow, in one transaction.
func inOneTransaction(e *core.RecordEvent, follow func(txApp core.App) error) error {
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
