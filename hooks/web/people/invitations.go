package people

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/people"
)

func (p *Pages) invite(e *core.RequestEvent) error {
	form, err := web.Fields[credentials](e)
	if err != nil {
		return err
	}
	access, err := readAccess(e)
	if err != nil {
		return err
	}
	link, err := p.Accounts(e).Invite(e.Request.Context(), form.Email, access)
	if refused, ok := refusal(e, err); ok {
		page, err := p.peoplePage(e)
		if err != nil {
			return err
		}
		page.Form = refused
		return p.Refuse(e, view.People(page))
	}
	if err != nil {
		return err
	}
	return p.showLink(e, link)
}

func (p *Pages) makePasswordLink(e *core.RequestEvent) error {
	user, err := p.accountOf(e)
	if err != nil {
		return err
	}
	link, err := p.Accounts(e).MakePasswordLink(e.Request.Context(), user)
	if refused, ok := refusal(e, err); ok {
		return p.Done(e, "/viewers", views.Bad, refused.Problem)
	}
	if err != nil {
		return err
	}
	return p.showLink(e, link)
}

func (p *Pages) showLink(e *core.RequestEvent, link account.Link) error {
	page, err := p.peoplePage(e)
	if err != nil {
		return err
	}
	page.Invited = link.Invitation
	page.Link = p.Address(e).String() + "/invitations/" + link.Token
	return p.ShowOnce(e, "/viewers", view.People(page))
}

func (p *Pages) withdrawInvitation(e *core.RequestEvent) error {
	form, err := web.Fields[credentials](e)
	if err != nil {
		return err
	}
	result, err := p.Accounts(e).Withdraw(e.Request.Context(), form.Email)
	user := result.Account
	switch {
	case err != nil:
		return err
	case result.Withdrawn && user == nil:
		return p.Done(e, "/viewers", views.Good, "The invitation is withdrawn. Its link no longer works.")
	case result.Withdrawn:
		return p.Done(e, "/viewers", views.Good,
			"The link is withdrawn. "+user.Email()+" keeps the account that they have.")
	case user == nil:
		return p.Done(e, "/viewers", views.Bad, "That address has no invitation, and no account.")
	}
	return p.Done(e, "/viewers/"+user.Id, views.Bad,
		"Too late: the link has been used, and "+user.Email()+" has access. Remove them to end it.")
}

// linkError explains a link that is no longer open, and passes any other error on.
func linkError(e *core.RequestEvent, err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return e.Error(http.StatusGone, "This invitation has been used, withdrawn or has expired. Ask an admin for a new link.", nil)
	}
	return err
}

func (p *Pages) invitationPage(e *core.RequestEvent) error {
	offer, err := p.Accounts(e).Offer(e.Request.Context(), e.Request.PathValue("token"))
	if err != nil {
		return linkError(e, err)
	}
	return p.Show(e, invitationView(e, offer, views.Form{}))
}

func invitationView(e *core.RequestEvent, offer account.Offer, form views.Form) view.InvitationPage {
	user := offer.Account
	page := view.InvitationPage{Invitation: offer.Invitation, Form: form,
		Password: user.Collection().PasswordAuth.Enabled, MinLength: account.ShortestPassword(user)}
	if !user.IsSuperuser() && (user.IsNew() || !page.Password) {
		page.Providers = providersOf(e.App)
	}
	return page
}

func (p *Pages) acceptInvitation(e *core.RequestEvent) error {
	form, err := web.Fields[credentials](e)
	if err != nil {
		return err
	}
	offer, err := p.Accounts(e).Offer(e.Request.Context(), e.Request.PathValue("token"))
	if err != nil {
		return linkError(e, err)
	}
	err = p.Accounts(e).Accept(offer, string(form.Password))
	if refused, ok := refusal(e, err); ok {
		return p.Refuse(e, invitationView(e, offer, refused))
	}
	if err != nil {
		return linkError(e, err)
	}
	return p.signInAnew(e, offer.Account, form.Password)
}

// signInAnew signs in with the password that the form has just set.
func (p *Pages) signInAnew(e *core.RequestEvent, user *core.Record, password web.Verbatim) error {
	account.ExemptFromLimit(e)
	answer := p.withPassword(e, user, password, url.Values{})
	if answer.Code == http.StatusOK || answer.field("mfaId") != "" {
		return p.concludeFirstStep(e, answer, "/", "")
	}
	status, problem := answer.problem(e, "Sign in with it.")
	return p.showLogin(e, status, "/", "Your password is saved. "+problem)
}
