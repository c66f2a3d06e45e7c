package web

import (
	"errors"
	"net/url"
	"slices"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/access/token"
	"onceover/hooks/store"
	"onceover/views"
)

func (s *Site) tokenRoutes() []route {
	return []route{
		{get, "/tokens", admin, s.tokens},
		{post, "/tokens", admin, s.createToken},
		{get, "/tokens/{id}/revoke", admin, s.confirmRevokeToken},
		{post, "/tokens/{id}/revoke", admin, s.revokeToken},
	}
}

func (s *Site) tokens(e *core.RequestEvent) error {
	page, err := s.tokensPage(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Tokens(page))
}

func (s *Site) tokensPage(e *core.RequestEvent) (page views.TokensPage, err error) {
	page.Form.Values = url.Values{"scope": {token.Read}}
	if page.Sources, err = s.Store.Sources(e.Request.Context()); err != nil {
		return page, err
	}
	tokens, err := s.Store.Tokens(e.Request.Context())
	for _, t := range tokens {
		row := views.Token{Token: t, Slugs: token.Slugs(t, page.Sources)}
		if t.Works(s.Store.Clock.Now()) {
			page.Active = append(page.Active, row)
		} else {
			page.Ended = append(page.Ended, row)
		}
	}
	return page, err
}

func (s *Site) createToken(e *core.RequestEvent) error {
	text, issueErr := token.Issue(e.Request.Context(), s.Store, token.Request{Name: trimmed(e, "name"), Scope: trimmed(e, "scope"),
		Sources: e.Request.PostForm["sources"], Bodies: trimmed(e, "bodies") != "", Expires: trimmed(e, "expires"), By: e.Auth.Email()})
	page, err := s.tokensPage(e)
	if mistake, ok := errors.AsType[token.FieldError](issueErr); ok && err == nil {
		page.Form = refusedForm(e, mistake.Field, mistake.Message)
		return s.refuse(e, views.Tokens(page))
	}
	if err := errors.Join(issueErr, err); err != nil {
		return err
	}
	made, err := s.Store.Token(e.Request.Context(), text)
	if err != nil {
		return err
	}
	page.Text, page.Made = text, views.Token{Token: made, Slugs: token.Slugs(made, page.Sources)}
	audit.About(e, made.Name)
	audit.Detail(e, token.Grants(made, page.Sources))
	return s.showOnce(e, "/tokens", views.Tokens(page))
}

func (s *Site) tokenOf(e *core.RequestEvent) (store.Token, error) {
	tokens, err := s.Store.Tokens(e.Request.Context())
	if err != nil {
		return store.Token{}, err
	}
	if i := slices.IndexFunc(tokens, func(t store.Token) bool { return t.ID == e.Request.PathValue("id") }); i >= 0 {
		return tokens[i], nil
	}
	return store.Token{}, store.ErrNotFound
}

func (s *Site) confirmRevokeToken(e *core.RequestEvent) error {
	t, err := s.tokenOf(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Confirm(views.Confirmation{Question: "Revoke " + t.Name + "?", Button: "Revoke", Danger: true,
		Explanation: "Every program that uses this token is refused from now on. This cannot be undone.", Action: e.Request.URL.Path, Back: "/tokens"}))
}

func (s *Site) revokeToken(e *core.RequestEvent) error {
	t, err := s.tokenOf(e)
	if err != nil {
		return err
	}
	if err := s.Store.RevokeToken(t.ID); err != nil {
		return err
	}
	audit.About(e, t.Name)
	return s.done(e, "/tokens", views.Good, "Revoked "+t.Name+", which no longer works.")
}
