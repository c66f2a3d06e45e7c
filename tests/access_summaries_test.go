package tests

var summaryAccess = map[string]level{
	"GET /summaries": admins, "POST /wordings/ask": admins, "GET /wordings/new": admins, "POST /wordings/preview": admins, "POST /wordings": admins,
	"GET /wordings/{id}": admins, "POST /wordings/{id}": admins, "POST /wordings/{id}/approve": admins, "POST /wordings/{id}/reject": admins,

	"GET /events/{id}/summary": admins, "POST /events/{id}/summary": admins, "POST /events/{id}/summary/undo": admins, "GET /events/{id}/summarise": admins,

	"GET /settings": admins, "POST /settings/model": admins, "POST /settings/model/test": admins, "POST /settings/retention": admins,
	"POST /settings/alerts": admins, "POST /settings/alerts/test": admins,
}
