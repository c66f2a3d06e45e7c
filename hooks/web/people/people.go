package people

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/people"
)

func (p *Pages) people(e *core.RequestEvent) error {
	page, err := p.peoplePage(e)
	if err != nil {
		return err
	}
	return p.Show(e, view.People(page))
}

func (p *Pages) peoplePage(e *core.RequestEvent) (page view.PeoplePage, err error) {
	accounts, err := p.Accounts(e).All()
	if err != nil {
		return page, err
	}
	for _, user := range accounts {
		page.People = append(page.People, personOf(e, user))
	}
	if page.Sources, err = p.Store.Sources(e.Request.Context()); err != nil {
		return page, err
	}
	page.Invitations, err = p.Store.Invitations(e.Request.Context())
	return page, err
}

func personOf(e *core.RequestEvent, user *core.Record) view.Person {
	return view.Person{ID: user.Id, Email: user.Email(), Since: user.GetDateTime("created").Time(),
		Access: account.AccessOf(user), You: user.Id == e.Auth.Id}
}

// accountOf returns the viewer or the admin that the path names.
func (p *Pages) accountOf(e *core.RequestEvent) (*core.Record, error) {
	return p.Accounts(e).ByID(e.Request.PathValue("id"))
}

// refusal returns the form with what an action refused in it, or false for any other outcome.
func refusal(e *core.RequestEvent, err error) (views.Form, bool) {
	field, problem, refused := record.Problem(err)
	return web.RefusedForm(e, field, problem), refused
}

// accessValues is the inverse of readAccess.
func accessValues(access store.Access) url.Values {
	form := url.Values{"role": {access.Role}, "sees": {view.SeesAll}, "sources": access.Scope.SourceIDs()}
	if access.Scope.Limited() {
		form.Set("sees", view.SeesSome)
	}
	return form
}

// readAccess reads a role and a scope. Ticking no source gives an empty scope, and not every source.
func readAccess(e *core.RequestEvent) (store.Access, error) {
	form, err := web.Fields[struct {
		Role    string   `form:"role"`
		Sees    string   `form:"sees"`
		Sources []string `form:"sources"`
	}](e)
	access := store.Access{Role: cmp.Or(strings.ToLower(form.Role), account.RoleViewer)}
	switch {
	case access.Role == account.RoleAdmin, form.Sees == view.SeesAll:
		access.Scope = store.AllSources()
	case form.Sees == "" && !e.Request.PostForm.Has("sources"): // a script that gives only an address
		access.Scope = store.AllSources()
	default:
		access.Scope = store.Only(form.Sources...)
	}
	return access, err
}

func (p *Pages) person(e *core.RequestEvent) error {
	user, err := p.accountOf(e)
	if err != nil {
		return err
	}
	return p.showPerson(e, http.StatusOK, user, views.Form{Values: accessValues(account.AccessOf(user))})
}

func (p *Pages) showPerson(e *core.RequestEvent, status int, user *core.Record, form views.Form) error {
	sources, err := p.Store.Sources(e.Request.Context())
	if err != nil {
		return err
	}
	return p.Render(e, status, view.PersonPage(personOf(e, user), sources, form))
}

func (p *Pages) changeAccess(e *core.RequestEvent) error {
	user, err := e.App.FindRecordById(account.Viewers, e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	if stale := web.Stale(e, accessValues(account.AccessOf(user))); stale != nil {
		return p.showPerson(e, http.StatusConflict, user, *stale)
	}
	access, err := readAccess(e)
	if err != nil {
		return err
	}
	err = p.Accounts(e).ChangeAccess(user, access)
	if refused, ok := refusal(e, err); ok {
		return p.showPerson(e, http.StatusBadRequest, user.Original(), refused)
	}
	if err != nil {
		return err
	}
	return p.Done(e, "/viewers", views.Good, "The access of "+user.Email()+" is saved, and holds from now on.")
}

func (p *Pages) signOutEverywhere(e *core.RequestEvent) error {
	user, err := p.accountOf(e)
	if err != nil {
		return err
	}
	if err := p.Accounts(e).EndSessions(e.Request.Context(), user); err != nil {
		return err
	}
	return p.Done(e, "/viewers", views.Good, "Every session of "+user.Email()+" has ended.")
}

func (p *Pages) confirmRemovePerson(e *core.RequestEvent) error {
	user, err := p.accountOf(e)
	if err != nil {
		return err
	}
	explanation := "Their access ends at once. Only a new invitation gives it back."
	if user.IsSuperuser() {
		explanation += " Invitations that they made are withdrawn. Tokens that they made keep working until you revoke them."
	}
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Remove " + user.Email() + "?", Explanation: explanation,
		Button: "Remove", Danger: true, Action: e.Request.URL.Path, Back: "/viewers"}))
}

func (p *Pages) removePerson(e *core.RequestEvent) error {
	user, err := p.accountOf(e)
	if err != nil {
		return err
	}
	other, err := p.Accounts(e).Remove(user, e.Auth)
	switch {
	case errors.Is(err, account.ErrOwnAccount):
		return p.Done(e, "/viewers", views.Bad, "You cannot remove yourself. Ask another admin.")
	case err != nil:
		return err
	case other != nil:
		return p.Done(e, "/viewers/"+other.Id, views.Warn,
			"That account is removed, but "+other.Email()+" has this one too. Remove it as well to end their access.")
	}
	return p.Done(e, "/viewers", views.Good, "Removed "+user.Email()+", whose access has ended.")
}
