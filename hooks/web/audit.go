package web

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/operate/settings"
	"onceover/hooks/store"
	"onceover/views"
)

const auditPerPage = 50

func auditFilter(e *core.RequestEvent) (store.AuditFilter, error) {
	query := e.Request.URL.Query()
	filter := store.AuditFilter{Kind: store.AuditKind(strings.ToLower(strings.TrimSpace(query.Get("kind")))),
		Text: strings.TrimSpace(query.Get("q")), Before: query.Get("before")}
	if !views.IsAuditKind(filter.Kind) {
		return filter, e.BadRequestError("The kind must be change, erase, export, restore, forward, access or sign-in.", nil)
	}
	return filter, nil
}

func (s *Site) auditPage(e *core.RequestEvent) error {
	filter, err := auditFilter(e)
	if err != nil {
		return err
	}
	entries, err := s.Store.Audit(e.Request.Context(), filter, auditPerPage+1)
	if err != nil {
		return err
	}
	return s.show(e, views.Audit(views.AuditPage{Filter: filter, Entries: entries[:min(len(entries), auditPerPage)], More: len(entries) > auditPerPage}))
}

func (s *Site) exportAudit(e *core.RequestEvent) error {
	filter, err := auditFilter(e)
	if err != nil {
		return err
	}
	out := beginCSV(e, "audit.csv", "at", "who", "via", "address", "kind", "action", "subject", "detail")
	err = s.Store.EachAudit(e.Request.Context(), filter, func(entries ...store.AuditEntry) error {
		for _, a := range entries {
			_ = out.Write([]string{timeCell(a.At, zoneOf(e)), asText(a.Who), a.Via, a.Address, string(a.Kind), asText(a.Action), asText(a.Subject), asText(a.Detail)})
		}
		return out.Error()
	})
	if err != nil {
		abortExport(err)
	}
	out.Flush()
	return out.Error()
}

// auditSelection notes which events a request chose. Typed text is left out, since it may name a customer.
func (s *Site) auditSelection(e *core.RequestEvent) {
	var parts []string
	if source := s.sourceBySlug(e, e.Request.FormValue("source")); source != nil {
		parts = append(parts, "source: "+source.Title())
	}
	if strings.TrimSpace(e.Request.FormValue("q")) != "" {
		parts = append(parts, "a search")
	}
	if slices.ContainsFunc([]string{"type", "period", "from", "to", "state", "repeated", "forward", "attention"}, func(name string) bool { return e.Request.FormValue(name) != "" }) {
		parts = append(parts, "filters")
	}
	audit.Detail(e, strings.Join(parts, " · "))
}

func (s *Site) accessInWords(access store.Access) string {
	if access.Role == "" {
		return "for a new password"
	}
	return "role: " + access.Role + " · " + s.sourceChoices().Sees(access)
}

// auditSettings notes the settings that differ from before. Keys and URLs are secrets, so only two have their values told.
func (s *Site) auditSettings(e *core.RequestEvent, before []store.Setting) {
	after, err := s.Store.Settings(context.WithoutCancel(e.Request.Context()))
	if err != nil {
		return // the entry is written without its detail
	}
	values := map[string][2]string{}
	for side, list := range [][]store.Setting{before, after} {
		for _, setting := range list {
			pair := values[setting.Name]
			pair[side] = setting.Value
			values[setting.Name] = pair
		}
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch was, is := values[name][0], values[name][1]; {
		case was == is:
		case name == settings.Model || name == settings.Retention:
			parts = append(parts, name+": "+cmp.Or(was, "empty")+" → "+cmp.Or(is, "empty"))
		default:
			parts = append(parts, name)
		}
	}
	if audit.Detail(e, strings.Join(parts, " · ")); len(parts) == 0 {
		audit.Nothing(e)
	}
}
