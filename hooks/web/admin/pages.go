// Package admin serves the status, settings, backups and the digest.
package admin

import (
	"onceover/hooks/deliver/forward"
	"onceover/hooks/insight/digest"
	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/backup"
	"onceover/hooks/operate/jobs"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/operate/retention"
	"onceover/hooks/operate/settings"
	"onceover/hooks/receive/relay"
	"onceover/hooks/web"
)

// Pages is the handlers, and what they read and act on.
type Pages struct {
	*web.Site
	Forwarder *forward.Forwarder
	Summaries *summary.Service
	Digests   *digest.Service
	Monitor   *monitor.Service
	Jobs      *jobs.Service
	Backups   *backup.Service
	Retention *retention.Service
	Settings  *settings.Service
	Relay     *relay.Service // nil without one
	Storer    *relay.Storer
	Version   string
}

// Routes lists the pages, each with the least role that may use it.
func (p *Pages) Routes() []web.Route {
	return []web.Route{
		web.Get("/status", web.Admin, p.status),
		web.Post("/status/dead-letters/retry", web.Admin, p.retryDeadLetters),
		web.Post("/status/dead-letters/dismiss", web.Admin, p.dismissDeadLetters),
		web.Get("/status/clock", web.Admin, p.confirmClock),
		web.Post("/status/clock", web.Admin, p.acceptClock),
		web.Post("/status/test-model", web.Admin, p.testModel),
		web.Post("/status/set-aside/retry", web.Admin, p.retryRelayDeadLetters),
		web.Get("/status/set-aside/{id}", web.Admin, p.downloadDeadLetter),
		web.Get("/status/set-aside/{id}/delete", web.Admin, p.confirmDeleteDeadLetter),
		web.Post("/status/set-aside/{id}/delete", web.Admin, p.deleteDeadLetter),
		web.Get("/backups", web.Admin, p.backups),
		web.Post("/backups", web.Admin, p.makeBackup),
		web.Post("/backups/schedule", web.Admin, p.scheduleBackups),
		web.Get("/backups/{name}/download", web.Admin, p.downloadBackup).Uncompressed(),
		web.Get("/backups/{name}/restore", web.Admin, p.confirmRestore),
		web.Post("/backups/{name}/restore", web.Admin, p.restoreBackup),
		web.Get("/backups/{name}/delete", web.Admin, p.confirmDeleteBackup),
		web.Post("/backups/{name}/delete", web.Admin, p.deleteBackup),
		web.Get("/backups/replaced/{id}/restore", web.Admin, p.confirmPutBack),
		web.Post("/backups/replaced/{id}/restore", web.Admin, p.putBack),
		web.Get("/backups/replaced/{id}/discard", web.Admin, p.confirmDiscard),
		web.Post("/backups/replaced/{id}/discard", web.Admin, p.discardReplaced),
		web.Get("/digest", web.Admin, p.digestPage),
		web.Post("/digest", web.Admin, p.saveDigest),
		web.Post("/digest/send", web.Admin, p.sendDigest),
		web.Get("/settings", web.Admin, p.settings),
		web.Post("/settings/model", web.Admin, p.withDraft(settings.ModelSection, p.saveModel)),
		web.Post("/settings/model/test", web.Admin, p.withDraft(settings.ModelSection, p.testModelSettings)),
		web.Post("/settings/retention", web.Admin, p.withDraft(settings.RetentionSection, p.saveRetention)),
		web.Post("/settings/alerts", web.Admin, p.withDraft(settings.AlertsSection, p.saveAlerts)),
		web.Post("/settings/alerts/test", web.Admin, p.withDraft(settings.AlertsSection, p.testAlerts)),
	}
}
