package people

import (
	"errors"
	"net/url"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/people"
)

func (p *Pages) securityPage(e *core.RequestEvent) (view.SecurityPage, error) {
	rules, rulesErr := p.Store.ProviderRules(e.Request.Context())
	sources, sourcesErr := p.Store.Sources(e.Request.Context())
	asked, askedErr := p.Accounts(e).SecondFactor()
	page := view.SecurityPage{
		Providers:  providersOf(e.App),
		ReturnURL:  p.returnURL(e),
		Sources:    sources,
		MailServer: e.App.Settings().SMTP.Enabled,
		Rules:      views.Form{Values: accessValues(rules.Access)},
		SecondFactor: views.Form{Values: url.Values{
			account.Admins:  web.Checked(asked.Admins),
			account.Viewers: web.Checked(asked.Viewers),
		}},
		Address:      e.RealIP(),
		Proxied:      e.Request.Header.Get("X-Forwarded-For") != "",
		ProxyTrusted: len(e.App.Settings().TrustedProxy.Headers) > 0,
	}
	page.Rules.Values.Set("domains", web.JoinList(rules.Domains))
	page.Rules.Values["admins"] = web.Checked(rules.Admins)
	return page, errors.Join(rulesErr, sourcesErr, askedErr)
}

func (p *Pages) security(e *core.RequestEvent) error {
	page, err := p.securityPage(e)
	if err != nil {
		return err
	}
	return p.Show(e, view.Security(page))
}

func (p *Pages) saveProviderRules(e *core.RequestEvent) error {
	form, err := web.Fields[struct {
		Domains web.List `form:"domains"`
		Admins  bool     `form:"admins"`
	}](e)
	if err != nil {
		return err
	}
	access, err := readAccess(e)
	if err != nil {
		return err
	}
	page, err := p.securityPage(e)
	if err != nil {
		return err
	}
	if stale := web.Stale(e, page.Rules.Values); stale != nil {
		page.Rules = *stale
		return p.RefuseForm(e, *stale, view.Security(page))
	}
	rules := store.ProviderRules{Domains: form.Domains.Items, Access: access, Admins: form.Admins}
	err = p.Accounts(e).SaveProviderRules(e.Request.Context(), rules)
	if refused, ok := refusal(e, err); ok {
		page.Rules = refused
		return p.Refuse(e, view.Security(page))
	}
	if err != nil {
		return err
	}
	return p.Done(e, "/security", views.Good, "The rules are saved. Accounts that exist keep their access.")
}

func (p *Pages) saveSecondFactor(e *core.RequestEvent) error {
	form, err := web.Fields[struct {
		Admins  bool `form:"_superusers"`
		Viewers bool `form:"users"`
	}](e)
	if err != nil {
		return err
	}
	page, err := p.securityPage(e)
	if err != nil {
		return err
	}
	if stale := web.Stale(e, page.SecondFactor.Values); stale != nil {
		page.SecondFactor = *stale
		return p.RefuseForm(e, *stale, view.Security(page))
	}
	err = p.Accounts(e).SetSecondFactor(e.Request.Context(), account.SecondFactor(form))
	if refused, ok := refusal(e, err); ok {
		return p.Done(e, "/security", views.Bad, "Nothing was changed. "+refused.Problem)
	}
	if err != nil {
		return err
	}
	return p.Done(e, "/security", views.Good, "Saved. It holds from the next sign-in.")
}
