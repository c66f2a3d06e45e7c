package people

import (
	"cmp"
	"database/sql"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
	"onceover/hooks/store"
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
	page.Sources = p.sourceChoices()
	for _, collection := range []string{core.CollectionNameSuperusers, account.Viewers} {
		accounts, err := e.App.FindRecordsByFilter(collection, "", "email", 0, 0)
		if err != nil {
			return page, err
		}
		for _, user := range accounts {
			page.People = append(page.People, personOf(e, user))
		}
	}
	page.Invitations, err = p.Store.Invitations(e.Request.Context(), time.Now())
	return page, err
}

func (p *Pages) sourceChoices() (list view.SourceChoices) {
	for _, source := range p.Sources.All() {
		list = append(list, view.SourceChoice{ID: source.ID, Title: source.Title()})
	}
	return list
}

func personOf(e *core.RequestEvent, user *core.Record) view.Person {
	return view.Person{ID: user.Id, Email: user.Email(), Since: user.GetDateTime("created").Time(),
		Access: account.AccessOf(user), You: user.Id == e.Auth.Id}
}

// accountOf returns the viewer or the admin that the path names.
func accountOf(e *core.RequestEvent) (*core.Record, error) {
	user, err := e.App.FindRecordById(account.Viewers, e.Request.PathValue("id"))
	if errors.Is(err, sql.ErrNoRows) {
		return e.App.FindRecordById(core.CollectionNameSuperusers, e.Request.PathValue("id"))
	}
	return user, err
}

// accessFields is the inverse of readAccess.
func accessFields(access store.Access) url.Values {
	form := url.Values{"role": {access.Role}, "sources": access.Sources}
	if len(access.Sources) > 0 {
		form.Set("sees", view.SeesSome)
	}
	return form
}

// readAccess reads a role and sources. No slip in the form grants every source: that must be chosen.
func (p *Pages) readAccess(e *core.RequestEvent, roles ...string) (access store.Access, refused *views.Form) {
	access.Role = cmp.Or(strings.ToLower(web.Trimmed(e, "role")), account.RoleViewer)
	if !slices.Contains(roles, access.Role) {
		return access, new(web.RefusedForm(e, "role", "The role must be one of "+strings.Join(roles, ", ")+"."))
	}
	if access.Role == account.RoleAdmin || web.Trimmed(e, "sees") == view.SeesAll {
		return access, nil
	}
	access.Sources = slices.Compact(slices.Sorted(slices.Values(e.Request.PostForm["sources"])))
	if slices.ContainsFunc(access.Sources, func(id string) bool { return p.Sources.ByID(id) == nil }) {
		return access, new(web.RefusedForm(e, "sees", "One of those sources no longer exists. Choose again."))
	}
	if len(access.Sources) == 0 && web.Trimmed(e, "sees") != "" {
		return access, new(web.RefusedForm(e, "sees", "Tick at least one source, or choose every source."))
	}
	return access, nil
}

func (p *Pages) person(e *core.RequestEvent) error {
	user, err := accountOf(e)
	if err != nil {
		return err
	}
	form := accessFields(account.AccessOf(user))
	form.Set(views.VersionField, user.GetString("updated"))
	return p.Show(e, view.PersonPage(personOf(e, user), p.sourceChoices(), views.Form{Values: form}))
}

func (p *Pages) changeAccess(e *core.RequestEvent) error {
	user, err := e.App.FindRecordById(account.Viewers, e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	if version := web.Trimmed(e, views.VersionField); version != "" && version != user.GetString("updated") {
		return p.Done(e, "/viewers/"+user.Id, views.Bad, web.ChangedMeanwhile)
	}
	access, refused := p.readAccess(e, account.RoleViewer, account.RoleSupport)
	if refused == nil {
		user.Set("role", access.Role)
		user.Set("sources", access.Sources)
		if refused, err = web.Save(e, user); err != nil {
			return err
		}
	}
	if refused != nil {
		return p.Refuse(e, view.PersonPage(personOf(e, user.Original()), p.sourceChoices(), *refused))
	}
	return p.Done(e, "/viewers", views.Good, "The access of "+user.Email()+" is saved, and holds from now on.")
}

func (p *Pages) signOutEverywhere(e *core.RequestEvent) error {
	account, err := accountOf(e)
	if err != nil {
		return err
	}
	account.RefreshTokenKey()
	if err := e.App.Save(account); err != nil {
		return err
	}
	return p.Done(e, "/viewers", views.Good, "Every session of "+account.Email()+" has ended.")
}

func (p *Pages) confirmRemovePerson(e *core.RequestEvent) error {
	user, err := accountOf(e)
	if err != nil {
		return err
	}
	rules, err := p.Store.ProviderRules(e.Request.Context())
	if err != nil {
		return err
	}
	explanation := "Their access ends at once. A new invitation gives it back."
	if user.IsSuperuser() {
		explanation += " Invitations that they made are withdrawn. Tokens that they made keep working until you revoke them."
	}
	if account.InDomains(user.Email(), rules.Domains) {
		explanation += " Their domain is allowed to sign in through a provider, so remove them there too, or they can come back."
	}
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Remove " + user.Email() + "?", Button: "Remove", Danger: true,
		Explanation: explanation, Action: e.Request.URL.Path, Back: "/viewers"}))
}

func (p *Pages) removePerson(e *core.RequestEvent) error {
	user, err := accountOf(e)
	if err != nil {
		return err
	}
	if user.Id == e.Auth.Id {
		return p.Done(e, "/viewers", views.Bad, "You cannot remove yourself. Ask another admin.")
	}
	if err := e.App.Delete(user); err != nil {
		return err
	}
	// The dashboard and `superuser` can give one address both an admin's account and a viewer's.
	other, err := account.FindLogin(e.App, user.Email())
	if err != nil {
		return err
	}
	if !other.IsNew() {
		return p.Done(e, "/viewers/"+other.Id, views.Warn, "That account is removed, but "+other.Email()+" has this one too. Remove it as well to end their access.")
	}
	return p.Done(e, "/viewers", views.Good, "Removed "+user.Email()+", whose access has ended.")
}
