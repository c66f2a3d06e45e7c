// Package account is about people: their accounts, invitations and sessions, and how they may sign in.
// Start with [Directory], which has the actions.
package account

import (
	"database/sql"
	"errors"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// The collections of accounts. Viewers also holds support's.
const (
	Admins  = core.CollectionNameSuperusers
	Viewers = "users"
)

// HasAdmin reports whether an admin exists, PocketBase's installer aside.
func HasAdmin(app core.App) (bool, error) {
	n, err := app.CountRecords(Admins, dbx.Not(dbx.HashExp{"email": core.DefaultInstallerEmail}))
	return n > 0, err
}

// CreateFirstAdmin creates an admin unless there is one.
func CreateFirstAdmin(app core.App, email, password string) error {
	if exists, err := HasAdmin(app); err != nil || exists {
		return err
	}
	admin, err := FindOrNew(app, Admins, email)
	if err != nil {
		return err
	}
	admin.SetPassword(password)
	return app.Save(admin)
}

// FindOrNew returns the account that has an address in any letter case or, with
// none, a new one that is not saved yet.
func FindOrNew(app core.App, collection, email string) (*core.Record, error) {
	accounts, err := app.FindCachedCollectionByNameOrId(collection)
	if err != nil {
		return nil, err
	}
	email = strings.TrimSpace(email)
	account, err := store.AccountByEmail(app, accounts, email)
	if errors.Is(err, sql.ErrNoRows) {
		account = core.NewRecord(accounts)
		account.SetEmail(email)
		return account, nil
	}
	return account, err
}

// FindLogin returns the account that an address signs in to. An unknown one
// gets a new admin's, so that it takes as long to refuse.
func FindLogin(app core.App, email string) (*core.Record, error) {
	admin, err := FindOrNew(app, Admins, email)
	if err != nil || !admin.IsNew() {
		return admin, err
	}
	viewer, err := FindOrNew(app, Viewers, email)
	if err != nil || !viewer.IsNew() {
		return viewer, err
	}
	return admin, nil
}

// keepOneSpelling refuses an address that another account has in another letter case.
func keepOneSpelling(e *core.RecordEvent) error {
	if email := e.Record.Email(); email != "" && email != e.Record.Original().Email() {
		other, err := FindOrNew(e.App, e.Record.Collection().Name, email)
		if err != nil {
			return err
		}
		if !other.IsNew() && other.Id != e.Record.Id && other.Email() != email {
			return record.Invalid(core.FieldNameEmail, "This address has an account already, as "+other.Email()+".")
		}
	}
	return e.Next()
}
