package record

import (
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/types"
)

// Hidden stands for a secret in the records API. Sent back, it means "as it was".
const Hidden = "(hidden)"

// SecretFields names the fields of a source or a destination that are never shown again.
func SecretFields() []string { return []string{"secret", "previous_secret"} }

// KeepNewerSecrets refuses a copy of a record that was read before its last change
// and would undo a secret. The dashboard sends every field back, changed or not.
func KeepNewerSecrets(e *core.RecordRequestEvent) error {
	// The body is read again, since RequestInfo has the stored time in place of the one that was sent.
	var body struct {
		UpdatedAt any `json:"updated_at" form:"updated_at"`
	}
	if err := e.BindBody(&body); err != nil {
		return err
	}
	stored := e.Record.Original()
	sent, _ := types.ParseDateTime(body.UpdatedAt) // zero from a script that sends only what it changes
	if sent.IsZero() || !sent.Before(stored.GetDateTime("updated_at")) {
		return e.Next()
	}
	for _, field := range append(SecretFields(), "previous_secret_expires_at", "api_key") {
		if value := e.Record.GetString(field); value != Hidden && value != stored.GetString(field) {
			return e.BadRequestError("This record was changed after you opened it, and saving would undo a change of its secret. Open it again.", nil)
		}
	}
	return e.Next()
}
