package tests

// sourceAccess is part of routeAccess.
var sourceAccess = map[string]level{
	"GET /sources": admins, "GET /sources/new": admins, "POST /sources": admins, "GET /sources/{id}": admins,
	"GET /sources/{id}/edit": admins, "POST /sources/{id}": admins, "POST /sources/{id}/secret": admins, "POST /sources/{id}/retire": admins,
	"GET /sources/{id}/archive": admins, "POST /sources/{id}/archive": admins, "POST /sources/{id}/restore": admins, "GET /sources/{id}/example": admins,
	"GET /sources/{id}/retire": admins, "GET /sources/{id}/delete": admins, "POST /sources/{id}/delete": admins,

	"GET /sources/{id}/held": admins, "POST /sources/{id}/held/check": admins, "GET /sources/{id}/held/delete": admins, "POST /sources/{id}/held/delete": admins,
	"GET /sources/{id}/held/{held}": admins, "POST /sources/{id}/held/{held}/check": admins,
	"GET /sources/{id}/held/{held}/delete": admins, "POST /sources/{id}/held/{held}/delete": admins,

	"GET /sources/{id}/catch-up": admins, "POST /sources/{id}/catch-up": admins, "POST /sources/{id}/catch-up/count": admins,
	"POST /sources/{id}/catch-up/dismiss": admins, "POST /sources/{id}/catch-up/key": admins,
	"GET /sources/{id}/catch-up/off": admins, "POST /sources/{id}/catch-up/off": admins,

	"GET /sources/{id}/setup": admins, "POST /sources/{id}/setup": admins,
	"GET /sources/{id}/setup/paste": admins, "POST /sources/{id}/setup/paste": admins, "POST /sources/{id}/setup/forget": admins,
}
