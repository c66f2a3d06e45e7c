package web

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
	"onceover/views"
)

// accountCollections are also the names of the second factor's checkboxes.
func accountCollections() []string { return []string{core.CollectionNameSuperusers, account.Viewers} }

func (s *Site) securityPage(e *core.RequestEvent) (page views.SecurityPage, err error) {
	rules, err := s.Store.ProviderRules(e.Request.Context())
	if err != nil {
		return page, err
	}
	page = views.SecurityPage{Providers: providersOf(e.App), ReturnURL: s.returnURL(e), Sources: s.sourceChoices(), MailServer: e.App.Settings().SMTP.Enabled,
		Rules: views.Form{Values: accessFields(rules.Access)}, SecondFactor: views.Form{Values: url.Values{}}}
	page.Address = e.RealIP()
	page.Proxied = e.Request.Header.Get("X-Forwarded-For") != ""
	page.ProxyTrusted = len(e.App.Settings().TrustedProxy.Headers) > 0
	page.Rules.Values.Set("domains", strings.Join(rules.Domains, ", "))
	page.Rules.Values["admins"] = checked(rules.Admins)
	for _, name := range accountCollections() {
		accounts, err := e.App.FindCachedCollectionByNameOrId(name)
		if err != nil {
			return page, err
		}
		page.SecondFactor.Values[name] = checked(accounts.MFA.Enabled)
	}
	return page, nil
}

func (s *Site) security(e *core.RequestEvent) error {
	page, err := s.securityPage(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Security(page))
}

func (s *Site) saveProviderRules(e *core.RequestEvent) error {
	access, refused := s.readAccess(e, account.RoleViewer, account.RoleSupport)
	rules := store.ProviderRules{Access: access, Admins: trimmed(e, "admins") != ""}
	for domain := range strings.FieldsSeq(strings.ToLower(strings.Join(listOf(e, "domains"), " "))) {
		if domain = strings.TrimPrefix(domain, "@"); domain == "" || is.Domain.Validate(domain) != nil {
			refused = new(refusedForm(e, "domains", "“"+domain+"” is not a domain. Write what follows the @ of an address, such as example.com."))
		}
		if !slices.Contains(rules.Domains, domain) {
			rules.Domains = append(rules.Domains, domain)
		}
	}
	if refused != nil {
		page, err := s.securityPage(e)
		if err != nil {
			return err
		}
		page.Rules = *refused
		return s.refuse(e, views.Security(page))
	}
	if err := s.Store.SaveProviderRules(rules); err != nil {
		return err
	}
	audit.Detail(e, fmt.Sprintf("domains: %s · %s · admins: %t", cmp.Or(strings.Join(rules.Domains, ", "), "none"), s.accessInWords(access), rules.Admins))
	return s.done(e, "/security", views.Good, "The rules are saved. Accounts that exist keep their access.")
}

func (s *Site) saveSecondFactor(e *core.RequestEvent) error {
	err := e.App.RunInTransaction(func(tx core.App) error {
		for _, name := range accountCollections() {
			if err := account.AskForCodes(tx, name, trimmed(e, name) != ""); err != nil {
				return err
			}
		}
		return nil
	})
	if _, problem, ok := record.Problem(err); ok {
		return s.done(e, "/security", views.Bad, "Nothing was changed. "+problem)
	}
	if err != nil {
		return err
	}
	audit.Detail(e, fmt.Sprintf("admins: %t · viewers and support: %t", trimmed(e, core.CollectionNameSuperusers) != "", trimmed(e, account.Viewers) != ""))
	return s.done(e, "/security", views.Good, "Saved. It holds from the next sign-in.")
}
