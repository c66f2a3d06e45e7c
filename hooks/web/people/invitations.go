package people

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pocketbase/ozzo-validation/v4/is"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
	"onceover/hooks/access/audit"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/people"
)

const (
	invitationLasts = 7 * 24 * time.Hour
	oneAddress      = "Enter one e-mail address, such as support@example.com."
)

func emailOf(e *core.RequestEvent) string { return strings.ToLower(web.Trimmed(e, "email")) }

func isEmail(text string) bool {
	return text != "" && len(text) <= 255 && is.EmailFormat.Validate(text) == nil && text != core.DefaultInstallerEmail
}

func (p *Pages) invite(e *core.RequestEvent) error {
	user, err := account.FindLogin(e.App, emailOf(e))
	if err != nil {
		return err
	}
	access, refused := p.readAccess(e, account.RoleViewer, account.RoleSupport, account.RoleAdmin)
	switch {
	case !isEmail(emailOf(e)):
		refused = new(web.RefusedForm(e, "email", oneAddress))
	case user.IsNew():
	case user.IsSuperuser() && access.Role != account.RoleAdmin:
		refused = new(web.RefusedForm(e, "email", "That is an admin's address, and an admin can read events already."))
	case user.IsSuperuser() || access.Role != account.RoleAdmin:
		access = store.Access{} // a link never changes what someone with an account sees
	}
	if refused == nil {
		return p.showLink(e, store.Invitation{Email: emailOf(e), Access: access})
	}
	page, err := p.peoplePage(e)
	if err != nil {
		return err
	}
	page.Form = *refused
	return p.Refuse(e, view.People(page))
}

func (p *Pages) makePasswordLink(e *core.RequestEvent) error {
	account, err := accountOf(e)
	if err != nil {
		return err
	}
	return p.showLink(e, store.Invitation{Email: strings.ToLower(account.Email())})
}

func (p *Pages) showLink(e *core.RequestEvent, invitation store.Invitation) error {
	invitation.InvitedBy, invitation.ExpiresAt = e.Auth.Email(), time.Now().Add(invitationLasts)
	token, err := p.Store.Invite(invitation)
	if err != nil {
		return err
	}
	page, err := p.peoplePage(e)
	if err != nil {
		return err
	}
	audit.About(e, invitation.Email)
	audit.Detail(e, p.accessInWords(invitation.Access))
	page.Invited, page.Link = invitation, p.Address(e).String()+"/invitations/"+token
	return p.ShowOnce(e, "/viewers", view.People(page))
}

func (p *Pages) withdrawInvitation(e *core.RequestEvent) error {
	audit.About(e, emailOf(e))
	withdrawn := p.Store.WithdrawInvitation(emailOf(e))
	if withdrawn != nil && !errors.Is(withdrawn, store.ErrNotFound) {
		return withdrawn
	}
	user, err := account.FindLogin(e.App, emailOf(e))
	switch {
	case err != nil:
		return err
	case withdrawn == nil && user.IsNew():
		return p.Done(e, "/viewers", views.Good, "The invitation is withdrawn. Its link no longer works.")
	case withdrawn == nil:
		return p.Done(e, "/viewers", views.Good, "The link is withdrawn. "+user.Email()+" keeps the account that they have.")
	case user.IsNew():
		return p.Done(e, "/viewers", views.Bad, "That address has no invitation, and no account.")
	}
	return p.Done(e, "/viewers/"+user.Id, views.Bad, "Too late: the link has been used, and "+user.Email()+" has access. Remove them to end it.")
}

// invited returns a link's invitation and the account that it is for, which may be a new one.
func (p *Pages) invited(e *core.RequestEvent) (store.Invitation, *core.Record, error) {
	invitation, err := p.Store.Invitation(e.Request.Context(), e.Request.PathValue("token"), time.Now())
	if err != nil {
		return invitation, nil, spent(e, err)
	}
	user, err := account.Invited(e.App, invitation)
	return invitation, user, spent(e, err)
}

func spent(e *core.RequestEvent, err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return e.Error(http.StatusGone, "This invitation has been used, withdrawn or has expired. Ask an admin for a new link.", nil)
	}
	return err
}

func shortestPassword(account *core.Record) int {
	return account.Collection().Fields.GetByName(core.FieldNamePassword).(*core.PasswordField).Min
}

func (p *Pages) invitationPage(e *core.RequestEvent) error {
	invitation, account, err := p.invited(e)
	if err != nil {
		return err
	}
	return p.Show(e, invitationView(e, invitation, account, views.Form{}))
}

func invitationView(e *core.RequestEvent, invitation store.Invitation, account *core.Record, form views.Form) view.InvitationPage {
	page := view.InvitationPage{Invitation: invitation, MinLength: shortestPassword(account), Password: account.Collection().PasswordAuth.Enabled, Form: form}
	if !account.IsSuperuser() && (account.IsNew() || !page.Password) {
		page.Providers = providersOf(e.App)
	}
	return page
}

// choosePassword sets the form's password on an account, and says what is wrong with it, if anything.
func choosePassword(e *core.RequestEvent, account *core.Record) (problem string) {
	password := e.Request.PostFormValue("password")
	account.SetPassword(password)
	field, problem, invalid := record.Problem(e.App.Validate(account))
	switch {
	case invalid && field != core.FieldNamePassword:
		return "The account cannot be saved, because of its field " + field + ": " + problem
	case len(password) > 71:
		return "That password is too long: there is room for 71 plain letters, and fewer of other scripts."
	case invalid:
		return fmt.Sprintf("Choose a password of at least %d characters.", shortestPassword(account))
	}
	return ""
}

func (p *Pages) acceptInvitation(e *core.RequestEvent) error {
	invitation, user, err := p.invited(e)
	if err != nil {
		return err
	}
	// A password that is refused must not use up the link.
	if problem := choosePassword(e, user); problem != "" {
		return p.Refuse(e, invitationView(e, invitation, user, web.RefusedForm(e, "password", problem)))
	}
	if err := p.Store.UseInvitation(e.Request.PathValue("token")); err != nil {
		return spent(e, err)
	}
	if err := account.SaveInvited(e.App, user); err != nil {
		return err
	}
	return p.signInAnew(e, user)
}

// signInAnew signs in with the password that the form has just set.
func (p *Pages) signInAnew(e *core.RequestEvent, account *core.Record) error {
	web.NoGuess(e)
	answer := p.withPassword(e, account, url.Values{})
	if answer.Code == http.StatusOK || answer.field("mfaId") != "" {
		return p.concludeFirstStep(e, answer, "/", "")
	}
	status, problem := answer.problem(e, "Sign in with it.")
	return p.showLogin(e, status, "/", "Your password is saved. "+problem)
}
