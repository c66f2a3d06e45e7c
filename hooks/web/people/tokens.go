package people

import (
	"errors"
	"net/url"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/token"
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
	if p.AdminToken != nil {
		page.Active = []view.Token{{Token: p.AdminToken.Token(), FromVariable: true}}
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
	form, err := web.Fields[struct {
		Name    string   `form:"name"`
		Scope   string   `form:"scope"`
		Sources []string `form:"sources"`
		Bodies  bool     `form:"bodies"`
		Expires string   `form:"expires"`
	}](e)
	if err != nil {
		return err
	}
	spec := token.Spec(form)
	spec.Sources = e.Request.PostForm["sources"] // the reader drops an empty value, which would grant every source
	text, issueErr := token.Issue(e.Request.Context(), p.Store, spec)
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
	page.Text = text
	page.Made = view.Token{Token: made, Slugs: token.Slugs(made, page.Sources)}
	return p.ShowOnce(e, "/tokens", view.Tokens(page))
}

func (p *Pages) confirmRevokeToken(e *core.RequestEvent) error {
	t, err := p.Store.TokenByID(e.Request.Context(), e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Revoke " + t.Name + "?",
		Explanation: "Every program that uses this token is refused from now on. This cannot be undone.",
		Button:      "Revoke", Danger: true, Action: e.Request.URL.Path, Back: "/tokens"}))
}

func (p *Pages) revokeToken(e *core.RequestEvent) error {
	t, err := p.Store.TokenByID(e.Request.Context(), e.Request.PathValue("id"))
	if err != nil {
		return err
	}
	if err := token.Revoke(e.Request.Context(), p.Store, t); err != nil {
		return err
	}
	return p.Done(e, "/tokens", views.Good, "Revoked "+t.Name+", which no longer works.")
}
