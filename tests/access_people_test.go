package tests

// peopleAccess is part of routeAccess.
var peopleAccess = map[string]level{
	"GET /login": anyone, "POST /login": anyone, "POST /logout": anyone, "GET /login/with/{provider}": anyone, "GET /login/return": anyone,
	"GET /login/second-step": anyone, "POST /login/second-step": anyone, "POST /login/new-code": anyone,
	"GET /invitations/{token}": anyone, "POST /invitations/{token}": anyone, "GET /first-admin/{token}": anyone, "POST /first-admin/{token}": anyone,
	"GET /unsent": viewers, "POST /dashboard-session": admins,

	"GET /viewers": admins, "POST /viewers": admins, "POST /viewers/withdraw": admins, "GET /viewers/{id}": admins, "POST /viewers/{id}": admins,
	"POST /viewers/{id}/password": admins, "POST /viewers/{id}/sign-out": admins, "GET /viewers/{id}/remove": admins, "POST /viewers/{id}/remove": admins,
	"POST /checklist/hide": admins, "GET /audit": admins, "GET /audit.csv": admins, "GET /security": admins, "POST /security/providers": admins, "POST /security/second-factor": admins,
}
