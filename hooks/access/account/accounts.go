// Package account holds the rules for people: who has an account, with which role, and whom a provider may sign in.
package account

import (
	"database/sql"
	"errors"
	"strings"

	"github.com/pocketbase/dbx"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store/record"
)

// Viewers is the collection of those who may only read events.
const Viewers = "users"

// HasAdmin reports whether an admin exists, PocketBase's installer aside.
func HasAdmin(app core.App) (bool, error) {
	n, err := app.CountRecords(core.CollectionNameSuperusers, dbx.Not(dbx.HashExp{"email": core.DefaultInstallerEmail}))
	return n > 0, err
}

// CreateFirstAdmin creates an admin unless there is one.
func CreateFirstAdmin(app core.App, email, password string) error {
	if exists, err := HasAdmin(app); err != nil || exists {
		return err
	}
	admin, err := Account(app, core.CollectionNameSuperusers, email)
	if err != nil {
		return err
	}
	admin.SetPassword(password)
	return app.Save(admin)
}

// Account returns the account that has an address in any letter case or, with
// none, a new one that is not saved yet.
func Account(app core.App, collection, email string) (*core.Record, error) {
	accounts, err := app.FindCachedCollectionByNameOrId(collection)
	if err != nil {
		return nil, err
	}
	email = strings.TrimSpace(email)
	account := &core.Record{}
	err = app.RecordQuery(accounts).AndWhere(dbx.NewExp("email = {:email} COLLATE NOCASE", dbx.Params{"email": email})).
		OrderBy("(email = {:email}) DESC").Limit(1).One(account) // release 1 could make two spellings of one address
	if errors.Is(err, sql.ErrNoRows) {
		account, err = core.NewRecord(accounts), nil
		account.SetEmail(email)
	}
	return account, err
}

// FindLogin returns the account that an address signs in to. An unknown one
// gets a new admin's, so that it takes as long to refuse.
func FindLogin(app core.App, email string) (*core.Record, error) {
	admin, err := Account(app, core.CollectionNameSuperusers, email)
	if err != nil || !admin.IsNew() {
		return admin, err
	}
	viewer, err := Account(app, Viewers, email)
	if err != nil || !viewer.IsNew() {
		return viewer, err
	}
	return admin, nil
}

// keepOneSpelling refuses an address that another account has in another letter case.
func keepOneSpelling(e *core.RecordEvent) error {
	if email := e.Record.Email(); email != "" && email != e.Record.Original().Email() {
		other, err := Account(e.App, e.Record.Collection().Name, email)
		if err != nil {
			return err
		}
		if !other.IsNew() && other.Id != e.Record.Id && other.Email() != email {
			return record.Invalid(core.FieldNameEmail, "This address has an account already, as "+other.Email()+".")
		}
	}
	return e.Next()
}
