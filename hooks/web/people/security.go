package people

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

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

// accountCollections are also the names of the second factor's checkboxes.
func accountCollections() []string { return []string{core.CollectionNameSuperusers, account.Viewers} }

func (p *Pages) securityPage(e *core.RequestEvent) (page view.SecurityPage, err error) {
	rules, err := p.Store.ProviderRules(e.Request.Context())
	if err != nil {
		return page, err
	}
	page = view.SecurityPage{Providers: providersOf(e.App), ReturnURL: p.returnURL(e), Sources: p.sourceChoices(), MailServer: e.App.Settings().SMTP.Enabled,
		Rules: views.Form{Values: accessFields(rules.Access)}, SecondFactor: views.Form{Values: url.Values{}}}
	page.Address = e.RealIP()
	page.Proxied = e.Request.Header.Get("X-Forwarded-For") != ""
	page.ProxyTrusted = len(e.App.Settings().TrustedProxy.Headers) > 0
	page.Rules.Values.Set("domains", strings.Join(rules.Domains, ", "))
	page.Rules.Values["admins"] = web.Checked(rules.Admins)
	for _, name := range accountCollections() {
		accounts, err := e.App.FindCachedCollectionByNameOrId(name)
		if err != nil {
			return page, err
		}
		page.SecondFactor.Values[name] = web.Checked(accounts.MFA.Enabled)
	}
	return page, nil
}

func (p *Pages) security(e *core.RequestEvent) error {
	page, err := p.securityPage(e)
	if err != nil {
		return err
	}
	return p.Show(e, view.Security(page))
}

func (p *Pages) saveProviderRules(e *core.RequestEvent) error {
	access, refused := p.readAccess(e, account.RoleViewer, account.RoleSupport)
	rules := store.ProviderRules{Access: access, Admins: web.Trimmed(e, "admins") != ""}
	for domain := range strings.FieldsSeq(strings.ToLower(strings.Join(web.ListOf(e, "domains"), " "))) {
		domain = strings.TrimPrefix(domain, "@")
		if domain == "" || is.Domain.Validate(domain) != nil {
			refused = new(web.RefusedForm(e, "domains", "“"+domain+"” is not a domain. Write what follows the @ of an address, such as example.com."))
		}
		if !slices.Contains(rules.Domains, domain) {
			rules.Domains = append(rules.Domains, domain)
		}
	}
	if refused != nil {
		page, err := p.securityPage(e)
		if err != nil {
			return err
		}
		page.Rules = *refused
		return p.Refuse(e, view.Security(page))
	}
	if err := p.Store.SaveProviderRules(rules); err != nil {
		return err
	}
	audit.Detail(e, fmt.Sprintf("domains: %s · %s · admins: %t", cmp.Or(strings.Join(rules.Domains, ", "), "none"), p.accessInWords(access), rules.Admins))
	return p.Done(e, "/security", views.Good, "The rules are saved. Accounts that exist keep their access.")
}

func (p *Pages) saveSecondFactor(e *core.RequestEvent) error {
	err := e.App.RunInTransaction(func(tx core.App) error {
		for _, name := range accountCollections() {
			if err := account.AskForCodes(tx, name, web.Trimmed(e, name) != ""); err != nil {
				return err
			}
		}
		return nil
	})
	if _, problem, ok := record.Problem(err); ok {
		return p.Done(e, "/security", views.Bad, "Nothing was changed. "+problem)
	}
	if err != nil {
		return err
	}
	audit.Detail(e, fmt.Sprintf("admins: %t · viewers and support: %t", web.Trimmed(e, core.CollectionNameSuperusers) != "", web.Trimmed(e, account.Viewers) != ""))
	return p.Done(e, "/security", views.Good, "Saved. It holds from the next sign-in.")
}
