package web

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/pocketbase/ozzo-validation/v4/is"
	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/records"
	"onceover/hooks/store"
	"onceover/views"
)

const invitationLasts = 7 * 24 * time.Hour

func (s *Site) viewers(e *core.RequestEvent) error {
	page, err := s.viewersPage(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Viewers(page))
}

func (s *Site) viewersPage(e *core.RequestEvent) (page views.ViewersPage, err error) {
	accounts, err := e.App.FindRecordsByFilter(records.Viewers, "", "email", 0, 0)
	if err != nil {
		return page, err
	}
	for _, account := range accounts {
		page.Viewers = append(page.Viewers, views.Viewer{ID: account.Id, Email: account.Email(), Since: account.GetDateTime("created").Time()})
	}
	page.Invitations, err = s.Store.Invitations(e.Request.Context(), time.Now())
	return page, err
}

func emailOf(e *core.RequestEvent) string {
	return strings.ToLower(trimmed(e, "email"))
}

func (s *Site) invite(e *core.RequestEvent) error {
	email := emailOf(e)
	refuse := func(problem string) error {
		page, err := s.viewersPage(e)
		if err != nil {
			return err
		}
		page.Form = refusedForm(e, "email", problem)
		return s.refuse(e, views.Viewers(page))
	}
	if email == "" || len(email) > 255 || is.EmailFormat.Validate(email) != nil {
		return refuse("Enter one e-mail address, such as support@example.com.")
	}
	account, err := records.Account(e.App, core.CollectionNameSuperusers, email)
	if err != nil {
		return err
	}
	if !account.IsNew() {
		return refuse("That is an admin's address, and an admin can read events already.")
	}
	invitation := store.Invitation{Email: email, InvitedBy: e.Auth.Email(), ExpiresAt: time.Now().Add(invitationLasts)}
	token, err := s.Store.Invite(invitation)
	if err != nil {
		return err
	}
	page, err := s.viewersPage(e)
	if err != nil {
		return err
	}
	page.Invited, page.Link = invitation, s.address(e).String()+"/invitations/"+token
	return s.showOnce(e, "/viewers", views.Viewers(page))
}

func (s *Site) withdrawInvitation(e *core.RequestEvent) error {
	if err := s.Store.WithdrawInvitation(emailOf(e)); err != nil {
		return err
	}
	return s.done(e, "/viewers", views.Good, "The invitation is withdrawn. Its link no longer works.")
}

func (s *Site) confirmRemoveViewer(e *core.RequestEvent) error {
	account, err := e.App.FindRecordById(records.Viewers, e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	return s.show(e, views.Confirm(views.Confirmation{Question: "Remove " + account.Email() + "?", Button: "Remove", Danger: true,
		Explanation: "Their access ends at once. A new invitation gives it back.", Action: e.Request.URL.Path, Back: "/viewers"}))
}

func (s *Site) removeViewer(e *core.RequestEvent) error {
	account, err := e.App.FindRecordById(records.Viewers, e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	if err := e.App.Delete(account); err != nil {
		return err
	}
	return s.done(e, "/viewers", views.Good, "Removed "+account.Email()+", whose access has ended.")
}

// invited returns the account that the link is for, which may be a new one, and
// the rules for its password.
func (s *Site) invited(e *core.RequestEvent) (*core.Record, *core.PasswordField, error) {
	invitation, err := s.Store.Invitation(e.Request.Context(), e.Request.PathValue("token"), time.Now())
	if err != nil {
		return nil, nil, spent(e, err)
	}
	account, err := records.Account(e.App, records.Viewers, invitation.Email)
	if err != nil {
		return nil, nil, err
	}
	return account, account.Collection().Fields.GetByName(core.FieldNamePassword).(*core.PasswordField), nil
}

func spent(e *core.RequestEvent, err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return e.Error(http.StatusGone, "This invitation has been used, withdrawn or has expired. Ask an admin for a new link.", nil)
	}
	return err
}

func (s *Site) invitationPage(e *core.RequestEvent) error {
	account, rules, err := s.invited(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Invitation(account.Email(), rules.Min, views.Form{}))
}

func (s *Site) acceptInvitation(e *core.RequestEvent) error {
	account, rules, err := s.invited(e)
	if err != nil {
		return err
	}
	password := e.Request.PostFormValue("password")
	account.SetPassword(password)
	// A password that is refused must not use up the link.
	if err := e.App.Validate(account); err != nil {
		problem := fmt.Sprintf("Choose a password of at least %d characters.", rules.Min)
		if len(password) > 71 {
			problem = "That password is too long: there is room for 71 plain letters, and fewer of other scripts."
		}
		return s.refuse(e, views.Invitation(account.Email(), rules.Min, refusedForm(e, "password", problem)))
	}
	if err := s.Store.UseInvitation(e.Request.PathValue("token")); err != nil {
		return spent(e, err)
	}
	if err := e.App.Save(account); err != nil {
		return err
	}
	return s.signIn(e, account.Email(), password)
}
