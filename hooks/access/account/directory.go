package account

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/pocketbase/ozzo-validation/v4/is"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// Directory has the actions on people. Input that they refuse is an error that [record.Problem] reads.
type Directory struct {
	// App is a request's, or one from [audit.Watch], so that what is saved through it is in the audit trail.
	App   core.App
	Store *store.Store
}

// ErrOwnAccount refuses to remove the admin who asks, which could leave the inbox with none.
var ErrOwnAccount = errors.New("an admin cannot remove themselves")

// All returns the admins and then the others, each by address.
func (d Directory) All() ([]*core.Record, error) {
	admins, err := d.App.FindRecordsByFilter(Admins, "", "email", 0, 0)
	if err != nil {
		return nil, err
	}
	viewers, err := d.App.FindRecordsByFilter(Viewers, "", "email", 0, 0)
	return append(admins, viewers...), err
}

// ByID returns a viewer's or an admin's account.
func (d Directory) ByID(id string) (*core.Record, error) {
	account, err := d.App.FindRecordById(Viewers, id)
	if errors.Is(err, sql.ErrNoRows) {
		return d.App.FindRecordById(Admins, id)
	}
	return account, err
}

// AddAdmin makes an admin's account, or gives a new password to the one that has the address.
func (d Directory) AddAdmin(email, password string) (*core.Record, error) {
	if err := checkEmail(email); err != nil {
		return nil, err
	}
	admin, err := FindOrNew(d.App, Admins, email)
	if err != nil {
		return nil, err
	}
	if err := setPassword(d.App, admin, password); err != nil {
		return nil, err
	}
	return admin, d.App.Save(admin)
}

// ChangeAccess gives a viewer's account another role or scope. It holds from their next request.
func (d Directory) ChangeAccess(account *core.Record, access store.Access) error {
	if err := d.checkAccess(access, RoleViewer, RoleSupport); err != nil {
		return err
	}
	setAccess(account, access)
	return d.App.Save(account)
}

// EndSessions signs an account out everywhere.
func (d Directory) EndSessions(ctx context.Context, account *core.Record) error {
	account.RefreshTokenKey()
	if err := d.App.Save(account); err != nil {
		return err
	}
	d.recordAbout(ctx, account, "Ended every session of", "")
	return nil
}

// Remove deletes an account on behalf of another. The dashboard and `superuser` can give one address both an
// admin's account and a viewer's, so it returns the one that the address still has, or nil.
func (d Directory) Remove(account, by *core.Record) (remaining *core.Record, err error) {
	if account.Id == by.Id {
		return nil, ErrOwnAccount
	}
	if err := d.App.Delete(account); err != nil {
		return nil, err
	}
	return d.existing(account.Email())
}

// existing returns the account that an address signs in to, or nil.
func (d Directory) existing(email string) (*core.Record, error) {
	account, err := FindLogin(d.App, email)
	if err != nil || account.IsNew() {
		return nil, err
	}
	return account, nil
}

func (d Directory) record(ctx context.Context, action, subject, detail string) {
	audit.Record(ctx, d.Store, store.AuditEntry{Kind: store.AuditAccess, Action: action, Subject: subject, Detail: detail})
}

func (d Directory) recordAbout(ctx context.Context, account *core.Record, action, detail string) {
	audit.Record(ctx, d.Store, store.AuditEntry{Kind: store.AuditAccess, Action: action,
		Subject: account.Email(), Link: "/viewers/" + account.Id, Detail: detail})
}

func checkEmail(text string) error {
	if text == "" || len(text) > 255 || is.EmailFormat.Validate(text) != nil || text == core.DefaultInstallerEmail {
		return record.Invalid("email", "Enter one e-mail address, such as support@example.com.")
	}
	return nil
}

// ShortestPassword is the least number of characters in an account's password.
func ShortestPassword(account *core.Record) int {
	return account.Collection().Fields.GetByName(core.FieldNamePassword).(*core.PasswordField).Min
}

// setPassword sets a password, and checks that the account can then be saved.
func setPassword(app core.App, account *core.Record, password string) error {
	account.SetPassword(password)
	field, problem, invalid := record.Problem(app.Validate(account))
	switch {
	case invalid && field != core.FieldNamePassword:
		problem = "The account cannot be saved, because of its field " + field + ": " + problem
	case len(password) > 71:
		problem = "That password is too long: there is room for 71 plain letters, and fewer of other scripts."
	case invalid:
		problem = fmt.Sprintf("Choose a password of at least %d characters.", ShortestPassword(account))
	default:
		return nil
	}
	return record.Invalid(core.FieldNamePassword, problem)
}
