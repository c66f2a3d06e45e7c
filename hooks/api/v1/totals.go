package v1

import (
	"cmp"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/insight/ledger"
)

func (a *API) totals(e *core.RequestEvent) error {
	values := e.Request.URL.Query()
	values.Set("by", cmp.Or(values.Get("by"), "happened"))
	filter, err := a.readFilter(e, values)
	if err != nil {
		return err
	}
	if !filter.From.IsZero() || !filter.To.IsZero() {
		return e.BadRequestError("Totals go by when the money moved, so by can only be happened.", nil)
	}
	statement, err := ledger.StatementOf(e.Request.Context(), a.Store, a.Sources.ByID, filter)
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, statement)
}
