package people

import (
	"errors"
	"net/url"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/access/token"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/people"
)

func (p *Pages) tokens(e *core.RequestEvent) error {
	page, err := p.tokensPage(e)
	if err != nil {
		return err
	}
	return p.Show(e, view.Tokens(page))
}

func (p *Pages) tokensPage(e *core.RequestEvent) (page view.TokensPage, err error) {
	page.Form.Values = url.Values{"scope": {token.Read}}
	if page.Sources, err = p.Store.Sources(e.Request.Context()); err != nil {
		return page, err
	}
	tokens, err := p.Store.Tokens(e.Request.Context())
	for _, t := range tokens {
		row := view.Token{Token: t, Slugs: token.Slugs(t, page.Sources)}
		if t.Works(p.Store.Clock.Now()) {
			page.Active = append(page.Active, row)
		} else {
			page.Ended = append(page.Ended, row)
		}
	}
	return page, err
}

func (p *Pages) createToken(e *core.RequestEvent) error {
	text, issueErr := token.Issue(e.Request.Context(), p.Store, token.Spec{Name: web.Trimmed(e, "name"), Scope: web.Trimmed(e, "scope"),
		Sources: e.Request.PostForm["sources"], Bodies: web.Trimmed(e, "bodies") != "", Expires: web.Trimmed(e, "expires"), By: e.Auth.Email()})
	page, err := p.tokensPage(e)
	if mistake, ok := errors.AsType[token.FieldError](issueErr); ok && err == nil {
		page.Form = web.RefusedForm(e, mistake.Field, mistake.Message)
		return p.Refuse(e, view.Tokens(page))
	}
	if err := errors.Join(issueErr, err); err != nil {
		return err
	}
	made, err := p.Store.Token(e.Request.Context(), text)
	if err != nil {
		return err
	}
	page.Text, page.Made = text, view.Token{Token: made, Slugs: token.Slugs(made, page.Sources)}
	audit.About(e, made.Name)
	audit.Detail(e, token.Grants(made, page.Sources))
	return p.ShowOnce(e, "/tokens", view.Tokens(page))
}

func (p *Pages) tokenOf(e *core.RequestEvent) (store.Token, error) {
	tokens, err := p.Store.Tokens(e.Request.Context())
	if err != nil {
		return store.Token{}, err
	}
	if i := slices.IndexFunc(tokens, func(t store.Token) bool { return t.ID == e.Request.PathValue("id") }); i >= 0 {
		return tokens[i], nil
	}
	return store.Token{}, store.ErrNotFound
}

func (p *Pages) confirmRevokeToken(e *core.RequestEvent) error {
	t, err := p.tokenOf(e)
	if err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Revoke " + t.Name + "?", Button: "Revoke", Danger: true,
		Explanation: "Every program that uses this token is refused from now on. This cannot be undone.", Action: e.Request.URL.Path, Back: "/tokens"}))
}

func (p *Pages) revokeToken(e *core.RequestEvent) error {
	t, err := p.tokenOf(e)
	if err != nil {
		return err
	}
	if err := p.Store.RevokeToken(t.ID); err != nil {
		return err
	}
	audit.About(e, t.Name)
	return p.Done(e, "/tokens", views.Good, "Revoked "+t.Name+", which no longer works.")
}
