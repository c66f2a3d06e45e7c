package web

func (s *Site) peopleRoutes() []route {
	return []route{
		{get, "/login", guest, s.loginPage},
		{post, "/login", guest, s.login},
		{get, "/login/with/{provider}", guest, s.goToProvider},
		{get, returnPath, guest, s.returnFromProvider},
		{get, "/login/second-step", guest, s.atSecondStep(s.secondStepPage)},
		{post, "/login/second-step", guest, s.atSecondStep(s.passSecondStep)},
		{post, "/login/new-code", guest, s.atSecondStep(s.sendNewCode)},
		{post, "/logout", guest, s.logout},
		{get, "/first-admin/{token}", guest, s.firstAdminPage},
		{post, "/first-admin/{token}", guest, s.createFirstAdmin},
		{get, "/invitations/{token}", guest, s.invitationPage},
		{post, "/invitations/{token}", guest, s.acceptInvitation},
		{get, "/unsent", viewer, s.unsentPage},
		{post, "/dashboard-session", admin, s.dashboardSession},

		{get, "/viewers", admin, s.people},
		{post, "/viewers", admin, s.invite},
		{post, "/viewers/withdraw", admin, s.withdrawInvitation},
		{get, "/viewers/{id}", admin, s.person},
		{post, "/viewers/{id}", admin, s.changeAccess},
		{post, "/viewers/{id}/password", admin, s.makePasswordLink},
		{post, "/viewers/{id}/sign-out", admin, s.signOutEverywhere},
		{get, "/viewers/{id}/remove", admin, s.confirmRemovePerson},
		{post, "/viewers/{id}/remove", admin, s.removePerson},

		{get, "/audit", admin, s.auditPage},
		{get, "/audit.csv", admin, s.exportAudit},
		{get, "/security", admin, s.security},
		{post, "/security/providers", admin, s.saveProviderRules},
		{post, "/security/second-factor", admin, s.saveSecondFactor},
	}
}
