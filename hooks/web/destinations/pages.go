// Package destinations serves the pages of destinations and their forwards.
package destinations

import (
	"onceover/hooks/deliver/forward"
	"onceover/hooks/web"
)

// Pages is the handlers, and what they read and act on.
type Pages struct {
	*web.Site
	Forwarder *forward.Forwarder
}

// Routes lists the pages, each with the least role that may use it.
func (p *Pages) Routes() []web.Route {
	return []web.Route{
		web.Get("/destinations", web.Admin, p.destinationList),
		web.Get("/destinations/new", web.Admin, p.newDestination),
		web.Post("/destinations", web.Admin, p.createDestination),
		web.Post("/destinations/preview", web.Admin, p.previewDestination),
		web.Get("/destinations/{id}", web.Admin, p.destination),
		web.Get("/destinations/{id}/edit", web.Admin, p.editDestination),
		web.Post("/destinations/{id}", web.Admin, p.updateDestination),
		web.Post("/destinations/{id}/test", web.Admin, p.testDestination),
		web.Post("/destinations/{id}/retry", web.Admin, p.retryDestination),
		web.Post("/destinations/{id}/accept-redirect", web.Admin, p.acceptRedirect),
		web.Post("/destinations/{id}/pause", web.Admin, p.pauseDestination),
		web.Post("/destinations/{id}/resume", web.Admin, p.resumeDestination),
		web.Get("/destinations/{id}/delete", web.Admin, p.confirmDeleteDestination),
		web.Post("/destinations/{id}/delete", web.Admin, p.deleteDestination),
		web.Get("/destinations/{id}/forwards", web.Admin, p.forwardList),
		web.Get("/destinations/{id}/forwards/{key}", web.Admin, p.forwardPage),
		web.Post("/destinations/{id}/forwards/{key}/skip", web.Admin, p.skipForward),
		web.Get("/resend", web.Admin, p.confirmResend),
		web.Post("/resend", web.Admin, p.startResend),
		web.Post("/destinations/{id}/resends/{again}/cancel", web.Admin, p.cancelResend),
	}
}
