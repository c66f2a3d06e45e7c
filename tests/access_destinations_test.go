package tests

// destinationAccess is part of routeAccess.
var destinationAccess = map[string]level{
	"GET /destinations": admins, "GET /destinations/new": admins, "POST /destinations": admins, "GET /destinations/{id}": admins,
	"GET /destinations/{id}/edit": admins, "POST /destinations/{id}": admins, "POST /destinations/{id}/test": admins,
	"POST /destinations/{id}/retry": admins, "POST /destinations/{id}/pause": admins, "POST /destinations/{id}/resume": admins,
	"GET /destinations/{id}/delete": admins, "POST /destinations/{id}/delete": admins, "POST /destinations/preview": admins,
	"GET /destinations/{id}/forwards": admins, "GET /destinations/{id}/forwards/{key}": admins, "POST /destinations/{id}/forwards/{key}/skip": admins,
	"POST /destinations/{id}/accept-redirect": admins,
	"GET /resend": admins, "POST /resend": admins, "POST /destinations/{id}/resends/{again}/cancel": admins,
}
