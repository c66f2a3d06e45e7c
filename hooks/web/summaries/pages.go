// Package summaries serves the pages of summaries and wordings.
package summaries

import (
	"onceover/hooks/insight/summary"
	"onceover/hooks/web"
)

// Pages is the handlers, and what they read and act on.
type Pages struct {
	*web.Site
	Summaries *summary.Service
}

// Routes lists the pages, each with the least role that may use it.
func (p *Pages) Routes() []web.Route {
	return []web.Route{
		web.Get("/status/summarise/{state}", web.Admin, p.confirmSummariseAll),
		web.Post("/status/summarise/{state}", web.Admin, p.summariseAll),
		web.Post("/status/summarise/{state}/stop", web.Admin, p.stopSummariseAll),
		web.Get("/summaries", web.Admin, p.summaries),
		web.Post("/wordings/ask", web.Admin, p.askWording),
		web.Get("/wordings/new", web.Admin, p.newWording),
		web.Post("/wordings/preview", web.Admin, p.previewWording),
		web.Post("/wordings", web.Admin, p.saveWording),
		web.Get("/wordings/{id}", web.Admin, p.editWording),
		web.Post("/wordings/{id}", web.Admin, p.saveWording),
		web.Post("/wordings/{id}/approve", web.Admin, p.asShown(p.approveWording)),
		web.Post("/wordings/{id}/reject", web.Admin, p.asShown(p.rejectWording)),
		web.Get("/events/{id}/summary", web.Admin, p.editSummary),
		web.Post("/events/{id}/summary", web.Admin, p.correctSummary),
		web.Post("/events/{id}/summary/undo", web.Admin, p.undoCorrection),
		web.Get("/events/{id}/summarise", web.Admin, p.confirmSummariseAgain),
		web.Post("/events/{id}/summarise", web.Admin, p.summariseAgain),
	}
}
