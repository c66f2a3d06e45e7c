package account

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// Invited returns the account that an invitation is for. A new one has the invitation's
// access, and is not saved yet. It is store.ErrNotFound when there is nothing left to grant.
func Invited(app core.App, invitation store.Invitation) (*core.Record, error) {
	account, err := FindLogin(app, invitation.Email)
	switch {
	case err != nil:
		return nil, err
	case invitation.Role == RoleAdmin:
		return Account(app, core.CollectionNameSuperusers, invitation.Email)
	case account.IsNew() && invitation.Role == "":
		return nil, store.ErrNotFound
	case account.IsNew():
		return newViewer(app, invitation.Email, invitation.Access)
	case account.IsSuperuser() && invitation.Role != "":
		return nil, store.ErrNotFound // a viewer's link must not set the password of someone who has since become an admin
	}
	return account, nil
}

func newViewer(app core.App, email string, access store.Access) (*core.Record, error) {
	sources, err := app.FindRecordsByIds("sources", access.Sources)
	if err != nil {
		return nil, err
	}
	// With its sources deleted, the list would mean all of them.
	if len(sources) == 0 && len(access.Sources) > 0 {
		return nil, store.ErrNotFound
	}
	account, err := Account(app, Viewers, email)
	if err != nil {
		return nil, err
	}
	account.Set("role", access.Role)
	for _, source := range sources {
		account.Set("sources+", source.Id)
	}
	return account, nil
}

// SaveInvited saves what Invited returned. A viewer who becomes an admin keeps only that account.
func SaveInvited(app core.App, account *core.Record) error {
	return app.RunInTransaction(func(tx core.App) error {
		if err := tx.Save(account); err != nil || !account.IsSuperuser() {
			return err
		}
		former, err := Account(tx, Viewers, account.Email())
		if err != nil || former.IsNew() {
			return err
		}
		return tx.Delete(former)
	})
}

// InDomains reports whether an address is in one of the domains, and not merely under one.
func InDomains(email string, domains []string) bool {
	return slices.Contains(domains, strings.ToLower(email[strings.LastIndexByte(email, '@')+1:]))
}

func notAdmitted(why string) error {
	return router.NewApiError(http.StatusUnprocessableEntity, why, nil)
}

// Admit returns the hook that decides whom an OAuth2 provider signs in, on the pages and the API alike.
// It makes an account only for an address that the provider vouches for, and that is invited or in an allowed domain.
func Admit(s *store.Store) func(*core.RecordAuthWithOAuth2RequestEvent) error {
	return func(e *core.RecordAuthWithOAuth2RequestEvent) error {
		account := e.Record
		if account == nil {
			var err error
			if account, err = admit(e.RequestEvent, s, strings.ToLower(e.OAuth2User.Email)); err != nil {
				return err
			}
		}
		if account.IsSuperuser() {
			return apis.RecordAuthResponse(e.RequestEvent, account, core.MFAMethodOAuth2, nil)
		}
		// PocketBase would replace the password of an unverified account, in case a stranger had signed up with the address.
		if !account.Verified() && e.Collection.CreateRule == nil && strings.EqualFold(account.Email(), e.OAuth2User.Email) {
			account.SetVerified(true)
			if err := e.App.Save(account); err != nil {
				return err
			}
		}
		e.Record = account
		return e.Next()
	}
}

func admit(e *core.RequestEvent, s *store.Store, email string) (*core.Record, error) {
	if email == "" {
		return nil, notAdmitted("The provider gave no verified e-mail address for you, so Onceover cannot tell who you are.")
	}
	rules, err := s.ProviderRules(e.Request.Context())
	if err != nil {
		return nil, err
	}
	account, err := FindLogin(e.App, email)
	if err != nil {
		return nil, err
	}
	if account.IsNew() {
		if account, err = newcomer(e, s, email, rules); err != nil {
			return nil, err
		}
	}
	if account.IsSuperuser() && !rules.Admins {
		return nil, notAdmitted("Admins sign in with a password here. An admin can allow providers for them, under Security.")
	}
	if !account.IsNew() {
		return account, nil
	}
	account.SetRandomPassword()
	account.SetVerified(true)
	if err := e.App.Save(account); err != nil {
		return nil, err
	}
	if err := s.WithdrawInvitation(email); err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	return e.App.FindRecordById(account.Collection(), account.Id)
}

func newcomer(e *core.RequestEvent, s *store.Store, email string, rules store.ProviderRules) (account *core.Record, err error) {
	invitations, err := s.Invitations(e.Request.Context(), time.Now())
	if err != nil {
		return nil, err
	}
	err = store.ErrNotFound
	if i := slices.IndexFunc(invitations, func(i store.Invitation) bool { return i.Email == email }); i >= 0 {
		account, err = Invited(e.App, invitations[i])
	} else if InDomains(email, rules.Domains) {
		account, err = newViewer(e.App, email, rules.Access)
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil, notAdmitted("There is no account for " + email + ". Ask an admin for an invitation.")
	}
	return account, err
}

// AskForCodes turns the second factor of a collection's accounts on or off: a code by e-mail.
func AskForCodes(app core.App, collection string, on bool) error {
	accounts, err := app.FindCollectionByNameOrId(collection)
	if err != nil || accounts.MFA.Enabled == on {
		return err
	}
	if on && !app.Settings().SMTP.Enabled {
		return record.Invalid("mfa", "Set up a mail server first: without one, no code would arrive and nobody could sign in.")
	}
	// Left on alone, a code would do in place of the password.
	accounts.MFA.Enabled, accounts.OTP.Enabled = on, on
	return app.Save(accounts)
}
