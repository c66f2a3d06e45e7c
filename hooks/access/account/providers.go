package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/pocketbase/ozzo-validation/v4/is"
	"github.com/pocketbase/pocketbase/apis"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"

	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// SaveProviderRules says whom an OAuth2 provider may sign in from now on. Accounts that exist keep their access.
func (d Directory) SaveProviderRules(ctx context.Context, rules store.ProviderRules) (err error) {
	if rules.Domains, err = normaliseDomains(rules.Domains); err != nil {
		return err
	}
	if err := d.checkAccess(rules.Access, RoleViewer, RoleSupport); err != nil {
		return err
	}
	access, err := d.accessInWords(ctx, rules.Access)
	if err != nil {
		return err
	}
	if err := d.Store.SaveProviderRules(rules); err != nil {
		return err
	}
	domains := cmp.Or(strings.Join(rules.Domains, ", "), "none")
	detail := fmt.Sprintf("domains: %s · %s · admins: %t", domains, access, rules.Admins)
	d.record(ctx, "Changed whom a provider may sign in", "", detail)
	return nil
}

func normaliseDomains(typed []string) (domains []string, _ error) {
	for domain := range strings.FieldsSeq(strings.ToLower(strings.Join(typed, " "))) {
		domain = strings.TrimPrefix(domain, "@")
		if domain == "" || is.Domain.Validate(domain) != nil {
			return nil, record.Invalid("domains",
				"“"+domain+"” is not a domain. Write what follows the @ of an address, such as example.com.")
		}
		if !slices.Contains(domains, domain) {
			domains = append(domains, domain)
		}
	}
	return domains, nil
}

// inDomains reports whether an address is in one of the domains, and not merely under one.
func inDomains(email string, domains []string) bool {
	return slices.Contains(domains, strings.ToLower(email[strings.LastIndexByte(email, '@')+1:]))
}

func notAdmitted(why string) error {
	return router.NewApiError(http.StatusUnprocessableEntity, why, nil)
}

// Admit returns the hook that decides whom an OAuth2 provider signs in, on the pages and the API alike.
// It makes an account only for an address that the provider vouches for, and that is invited or in an allowed domain.
func Admit(s *store.Store) func(*core.RecordAuthWithOAuth2RequestEvent) error {
	return func(e *core.RecordAuthWithOAuth2RequestEvent) (err error) {
		if err := dropUntrustedAddress(e); err != nil {
			return err
		}
		account := e.Record
		if account == nil {
			account, err = Directory{e.App, s}.admit(e.Request.Context(), strings.ToLower(e.OAuth2User.Email))
			if err != nil {
				return err
			}
		}
		if account.IsSuperuser() {
			return apis.RecordAuthResponse(e.RequestEvent, account, core.MFAMethodOAuth2, nil)
		}
		// PocketBase would replace an unverified account's password, in case a stranger had signed up with the address.
		noSignUp := e.Collection.CreateRule == nil
		if !account.Verified() && noSignUp && strings.EqualFold(account.Email(), e.OAuth2User.Email) {
			account.SetVerified(true)
			if err := e.App.Save(account); err != nil {
				return err
			}
		}
		e.Record = account
		return e.Next()
	}
}

// admit returns the account of an address that a provider vouches for, and makes it if the rules allow that.
func (d Directory) admit(ctx context.Context, email string) (*core.Record, error) {
	if email == "" {
		return nil, notAdmitted("The provider gave no verified e-mail address for you, so Onceover cannot tell who you are.")
	}
	rules, err := d.Store.ProviderRules(ctx)
	if err != nil {
		return nil, err
	}
	account, err := d.existing(email)
	if err == nil && account == nil {
		account, err = d.newcomer(ctx, email, rules)
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, notAdmitted("There is no account for " + email + ". Ask an admin for an invitation.")
	case err != nil:
		return nil, err
	case account.IsSuperuser() && !rules.Admins:
		return nil, notAdmitted("Admins sign in with a password here. An admin can allow providers for them, under Security.")
	case !account.IsNew():
		return account, nil
	}
	account.SetRandomPassword()
	account.SetVerified(true)
	if err := d.App.Save(account); err != nil {
		return nil, err
	}
	if err := d.Store.WithdrawInvitation(email); err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	return d.App.FindRecordById(account.Collection(), account.Id)
}

// newcomer returns the unsaved account that an invitation or an allowed domain grants, or else store.ErrNotFound.
func (d Directory) newcomer(ctx context.Context, email string, rules store.ProviderRules) (*core.Record, error) {
	invitation, err := d.Store.InvitationFor(ctx, email)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	invited := err == nil && !invitation.IsPasswordLink()
	barred, err := d.Store.IsBarred(ctx, email)
	if err != nil {
		return nil, err
	}
	switch {
	case invited && d.Store.Clock.Now().Before(invitation.ExpiresAt):
		return d.invited(invitation)
	case barred, !inDomains(email, rules.Domains):
		return nil, store.ErrNotFound
	case invited && exceeds(rules.Access, invitation.Access): // an admin chose less for this person
		return nil, notAdmitted("The invitation for " + email + " has expired. Ask an admin for a new one.")
	}
	return d.newViewer(email, rules.Access)
}
