// Package configuration serves the route behind `onceover export` and `onceover apply`.
package configuration

import (
	"encoding/json"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/access/token"
	"onceover/hooks/operate/manifest"
	"onceover/hooks/store"
)

// Routes answers the commands.
type Routes struct {
	// Inbox is given each request's own app and scope.
	Inbox manifest.Inbox
}

func (r Routes) open(e *core.RequestEvent) (manifest.Inbox, error) {
	if !token.Administers(e) {
		return manifest.Inbox{}, e.ForbiddenError("The configuration needs a token made with --scope admin.", nil)
	}
	e.Response.Header().Set("Cache-Control", "no-store")
	inbox := r.Inbox
	inbox.App = e.App
	inbox.Scope = store.ScopeOf(e.Request.Context())
	return inbox, nil
}

// Export answers a GET.
func (r Routes) Export(e *core.RequestEvent) error {
	inbox, err := r.open(e)
	if err != nil {
		return err
	}
	document, err := inbox.Export(e.Request.Context())
	if err != nil {
		return err
	}
	entry := store.AuditEntry{Kind: store.AuditExport, Action: "Exported the configuration"}
	audit.Record(e.Request.Context(), inbox.Store, entry)
	return e.JSON(http.StatusOK, document)
}

// Apply answers a POST: 200 with the changes, or 422 with the file's problems.
func (r Routes) Apply(e *core.RequestEvent) error {
	inbox, err := r.open(e)
	if err != nil {
		return err
	}
	var request manifest.Request
	decoder := json.NewDecoder(http.MaxBytesReader(e.Response, e.Request.Body, manifest.MaxRequest))
	decoder.DisallowUnknownFields() // a mistyped dry_run must not apply the file
	if err := decoder.Decode(&request); err != nil {
		return e.BadRequestError("The body must be JSON with yaml, and any of variables, dry_run and prune: "+err.Error(), nil)
	}
	result, err := inbox.Apply(e.Request.Context(), request)
	if err != nil {
		return err
	}
	if len(result.Problems) > 0 {
		return e.JSON(http.StatusUnprocessableEntity, result)
	}
	return e.JSON(http.StatusOK, result)
}
