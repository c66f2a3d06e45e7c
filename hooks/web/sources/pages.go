// Package sources serves the pages of sources, their set-up and their held requests.
package sources

import (
	"onceover/hooks/operate/monitor"
	"onceover/hooks/operate/retention"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay"
	"onceover/hooks/web"
)

// Pages is the handlers, and what they read and act on.
type Pages struct {
	*web.Site
	Intake               *intake.Handler
	CatchUp              *catchup.Service
	Monitor              *monitor.Service
	Retention            *retention.Service
	Relay                *relay.Service // nil without one
	TokenFromEnvironment bool           // each start sets the default source's secret
}

// Routes lists the pages, each with the least role that may use it.
func (p *Pages) Routes() []web.Route {
	return []web.Route{
		web.Get("/sources", web.Admin, p.sourceList),
		web.Get("/sources/new", web.Admin, p.newSource),
		web.Post("/sources", web.Admin, p.createSource),
		web.Get("/sources/{id}", web.Admin, p.source),
		web.Get("/sources/{id}/example", web.Admin, p.sourceExample),
		web.Get("/sources/{id}/edit", web.Admin, p.editSource),
		web.Post("/sources/{id}", web.Admin, p.updateSource),
		web.Post("/sources/{id}/secret", web.Admin, p.rotateSecret),
		web.Get("/sources/{id}/retire", web.Admin, p.confirmRetire),
		web.Post("/sources/{id}/retire", web.Admin, p.retireSecret),
		web.Get("/sources/{id}/archive", web.Admin, p.confirmArchive),
		web.Post("/sources/{id}/archive", web.Admin, p.archiveSource),
		web.Post("/sources/{id}/restore", web.Admin, p.restoreSource),
		web.Get("/sources/{id}/delete", web.Admin, p.confirmDeleteSource),
		web.Post("/sources/{id}/delete", web.Admin, p.deleteSource),
		web.Get("/sources/{id}/held", web.Admin, p.heldList),
		web.Post("/sources/{id}/held/check", web.Admin, p.checkAllHeld),
		web.Get("/sources/{id}/held/delete", web.Admin, p.confirmDeleteAllHeld),
		web.Post("/sources/{id}/held/delete", web.Admin, p.deleteAllHeld),
		web.Get("/sources/{id}/held/{held}", web.Admin, p.heldRequest),
		web.Post("/sources/{id}/held/{held}/check", web.Admin, p.checkHeld),
		web.Get("/sources/{id}/held/{held}/delete", web.Admin, p.confirmDeleteHeld),
		web.Post("/sources/{id}/held/{held}/delete", web.Admin, p.deleteHeld),
		web.Get("/sources/{id}/catch-up", web.Admin, p.catchUp),
		web.Post("/sources/{id}/catch-up", web.Admin, p.startCatchUp),
		web.Post("/sources/{id}/catch-up/count", web.Admin, p.countCatchUp),
		web.Post("/sources/{id}/catch-up/dismiss", web.Admin, p.dismissMissing),
		web.Post("/sources/{id}/catch-up/key", web.Admin, p.connectCatchUp),
		web.Get("/sources/{id}/catch-up/off", web.Admin, p.confirmCatchUpOff),
		web.Post("/sources/{id}/catch-up/off", web.Admin, p.turnCatchUpOff),
		web.Get("/sources/{id}/setup", web.Admin, p.setup),
		web.Post("/sources/{id}/setup", web.Admin, p.saveSetup),
		web.Get("/sources/{id}/setup/paste", web.Admin, p.pastePage),
		web.Post("/sources/{id}/setup/paste", web.Admin, p.paste),
		web.Post("/sources/{id}/setup/forget", web.Admin, p.forgetPasted),
	}
}
