// Package events serves the feed, each event and story, money, and what needs attention.
package events

import (
	"onceover/hooks/deliver/forward"
	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/backup"
	"onceover/hooks/operate/erasure"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/operate/retention"
	"onceover/hooks/receive/intake"
	"onceover/hooks/web"
)

// Pages is the handlers, and what they read and act on.
type Pages struct {
	*web.Site
	Intake    *intake.Handler
	Summaries *summary.Service
	Forwarder *forward.Forwarder
	Monitor   *monitor.Service
	Backups   *backup.Service
	Retention *retention.Service
	Erasure   *erasure.Service
}

// Routes lists the pages, each with the least role that may use it.
func (p *Pages) Routes() []web.Route {
	return []web.Route{
		web.Get("/{$}", web.Viewer, p.feed),
		web.Get("/events.csv", web.Viewer, p.export),
		web.Get("/events/{id}", web.Viewer, p.event),
		web.Get("/events/{id}/body", web.Viewer, p.eventBody),
		web.Get("/events/{id}/resend", web.Admin, p.confirmResend),
		web.Post("/events/{id}/resend", web.Admin, p.resend),
		web.Get("/events/{id}/erase", web.Admin, p.confirmErase),
		web.Post("/events/{id}/erase", web.Admin, p.erase),
		web.Get("/replay", web.Admin, p.replayPage),
		web.Post("/replay", web.Admin, p.replay),
		web.Post("/checklist/hide", web.Admin, p.hideChecklist),
		web.Get("/money", web.Viewer, p.money),
		web.Get("/money.csv", web.Viewer, p.exportMoney),
		web.Get("/stories/{id}", web.Viewer, p.story),
		web.Get("/customers/{id}", web.Viewer, p.customer),
		web.Get("/personal-data", web.Admin, p.personalData),
		web.Post("/personal-data/export", web.Admin, p.exportPerson).Uncompressed(),
		web.Post("/personal-data/erase", web.Admin, p.erasePerson),
		web.Post("/searches", web.Viewer, p.saveSearch),
		web.Post("/searches/{id}/delete", web.Viewer, p.deleteSearch),
		web.Post("/events/{id}/notes", web.Support, p.addNote),
		web.Post("/events/{id}/handle", web.Support, p.markHandled),
		web.Post("/events/{id}/reopen", web.Support, p.reopen),
		web.Get("/events/{id}/notes/{note}/delete", web.Support, p.confirmDeleteNote),
		web.Post("/events/{id}/notes/{note}/delete", web.Support, p.deleteNote),
		web.Get("/attention/handle", web.Support, p.confirmHandleAll),
		web.Post("/attention/handle", web.Support, p.handleAll),
		web.Get("/expectations", web.Admin, p.expectationList),
		web.Get("/expectations/new", web.Admin, p.newExpectation),
		web.Post("/expectations", web.Admin, p.createExpectation),
		web.Get("/expectations/{id}/edit", web.Admin, p.editExpectation),
		web.Post("/expectations/{id}", web.Admin, p.updateExpectation),
		web.Get("/expectations/{id}/delete", web.Admin, p.confirmDeleteExpectation),
		web.Post("/expectations/{id}/delete", web.Admin, p.deleteExpectation),
		web.Get("/problems", web.Admin, p.problemTypes),
		web.Post("/problems/{id}", web.Admin, p.saveProblemTypes),
	}
}
