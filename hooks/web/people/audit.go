package people

import (
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/store"
	"onceover/hooks/web"
	view "onceover/views/people"
)

const auditPerPage = 50

func auditFilter(e *core.RequestEvent) (store.AuditFilter, error) {
	query := e.Request.URL.Query()
	filter := store.AuditFilter{Kind: store.AuditKind(strings.ToLower(strings.TrimSpace(query.Get("kind")))),
		Text: strings.TrimSpace(query.Get("q")), Before: query.Get("before")}
	if !view.IsAuditKind(filter.Kind) {
		return filter, e.BadRequestError("The kind must be change, erase, export, restore, forward, access or sign-in.", nil)
	}
	return filter, nil
}

func (p *Pages) auditPage(e *core.RequestEvent) error {
	filter, err := auditFilter(e)
	if err != nil {
		return err
	}
	entries, err := p.Store.Audit(e.Request.Context(), filter, auditPerPage+1)
	if err != nil {
		return err
	}
	shown := entries[:min(len(entries), auditPerPage)]
	return p.Show(e, view.Audit(view.AuditPage{Filter: filter, Entries: shown, More: len(entries) > len(shown)}))
}

func (p *Pages) exportAudit(e *core.RequestEvent) error {
	filter, err := auditFilter(e)
	if err != nil {
		return err
	}
	// Deferred, since an export that is cut short panics, and has still given entries out.
	exported := store.AuditEntry{Kind: store.AuditExport, Action: "Exported the audit trail"}
	defer audit.Record(e.Request.Context(), p.Store, exported)
	out := web.BeginCSV(e, "audit.csv", "at", "who", "via", "address", "kind", "action", "subject", "detail")
	err = p.Store.EachAudit(e.Request.Context(), filter, func(entries ...store.AuditEntry) error {
		for _, a := range entries {
			_ = out.Write([]string{web.TimeCell(a.At, web.ZoneOf(e)), web.AsText(a.Who), a.Via, a.Address,
				string(a.Kind), web.AsText(a.Action), web.AsText(a.Subject), web.AsText(a.Detail)})
		}
		return out.Error()
	})
	if err != nil {
		web.AbortExport(err)
	}
	out.Flush()
	return out.Error()
}
