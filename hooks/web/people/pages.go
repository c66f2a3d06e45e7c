// Package people serves signing in, accounts, tokens and the audit trail.
package people

import (
	"net/http"

	"onceover/hooks/access/token"
	"onceover/hooks/web"
)

// Pages is the handlers, and what they read and act on.
type Pages struct {
	*web.Site
	// AdminToken is nil unless ONCEOVER_ADMIN_TOKEN is set.
	AdminToken *token.FromVariable
	API        http.Handler // PocketBase's own routes, through which the login page signs people in
}

// Routes lists the pages, each with the least role that may use it.
func (p *Pages) Routes() []web.Route {
	return []web.Route{
		web.Get("/tokens", web.Admin, p.tokens),
		web.Post("/tokens", web.Admin, p.createToken),
		web.Get("/tokens/{id}/revoke", web.Admin, p.confirmRevokeToken),
		web.Post("/tokens/{id}/revoke", web.Admin, p.revokeToken),
		web.Get("/login", web.Guest, p.loginPage),
		web.Post("/login", web.Guest, p.login),
		web.Get("/login/with/{provider}", web.Guest, p.goToProvider),
		web.Get(returnPath, web.Guest, p.returnFromProvider),
		web.Get("/login/second-step", web.Guest, p.atSecondStep(p.secondStepPage)),
		web.Post("/login/second-step", web.Guest, p.atSecondStep(p.passSecondStep)),
		web.Post("/login/new-code", web.Guest, p.atSecondStep(p.sendNewCode)),
		web.Post("/logout", web.Guest, p.logout),
		web.Get("/first-admin/{token}", web.Guest, p.firstAdminPage),
		web.Post("/first-admin/{token}", web.Guest, p.createFirstAdmin),
		web.Get("/invitations/{token}", web.Guest, p.invitationPage),
		web.Post("/invitations/{token}", web.Guest, p.acceptInvitation),
		web.Get("/unsent", web.Viewer, p.UnsentPage),
		web.Post("/dashboard-session", web.Admin, p.dashboardSession),
		web.Get("/viewers", web.Admin, p.people),
		web.Post("/viewers", web.Admin, p.invite),
		web.Post("/viewers/withdraw", web.Admin, p.withdrawInvitation),
		web.Get("/viewers/{id}", web.Admin, p.person),
		web.Post("/viewers/{id}", web.Admin, p.changeAccess),
		web.Post("/viewers/{id}/password", web.Admin, p.makePasswordLink),
		web.Post("/viewers/{id}/sign-out", web.Admin, p.signOutEverywhere),
		web.Get("/viewers/{id}/remove", web.Admin, p.confirmRemovePerson),
		web.Post("/viewers/{id}/remove", web.Admin, p.removePerson),
		web.Get("/audit", web.Admin, p.auditPage),
		web.Get("/audit.csv", web.Admin, p.exportAudit),
		web.Get("/security", web.Admin, p.security),
		web.Post("/security/providers", web.Admin, p.saveProviderRules),
		web.Post("/security/second-factor", web.Admin, p.saveSecondFactor),
	}
}
