package monitor

import (
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"
)

// ScrubLog keeps what people type, and tokens, out of PocketBase's activity log,
// which the dashboard shows and every backup holds. Bind it to the creation of its rows.
func ScrubLog(e *core.ModelEvent) error {
	log, ok := e.Model.(*core.Log)
	if !ok {
		return e.Next()
	}
	delete(log.Data, "subscriptions") // they hold filters
	if log.Data["type"] == "request" {
		uri, _ := log.Data["url"].(string)
		method, _ := log.Data["method"].(string)
		path, _, hadQuery := strings.Cut(uri, "?")
		log.Message, log.Data["url"] = method+" "+path, path
		delete(log.Data, "referer")
		// An error quotes the filter or the SQL that caused it.
		if _, failed := log.Data["error"]; failed && (hadQuery || path == "/api/sql" || path == "/api/batch") {
			status, _ := log.Data["status"].(int64)
			log.Data["error"] = http.StatusText(int(status))
			delete(log.Data, "details")
		}
	}
	return e.Next()
}

// PrintLog repeats PocketBase's warnings and errors on the terminal, which is
// all that a small host shows. Bind it to the creation of its log rows. Requests
// are left to PrintFailure: their rows hold URLs, and count a 404 as an error.
func PrintLog(e *core.ModelEvent) error {
	if log, ok := e.Model.(*core.Log); ok && slog.Level(log.Level) >= slog.LevelWarn && log.Data["type"] != "request" {
		var attrs []slog.Attr
		for _, key := range slices.Sorted(maps.Keys(log.Data)) {
			attrs = append(attrs, slog.Any(key, log.Data[key]))
		}
		slog.LogAttrs(e.Context, slog.Level(log.Level), log.Message, attrs...)
	}
	return e.Next()
}

// PrintFailure is a middleware that logs requests which end in a server error.
// It names the route, since the URL may hold a token.
func PrintFailure(e *core.RequestEvent) error {
	err := e.Next()
	if err == nil {
		return nil
	}
	if failure := router.ToApiError(err); failure.Status >= http.StatusInternalServerError {
		slog.Error("a request failed", "route", e.Request.Pattern, "status", failure.Status, "error", err, "cause", failure.RawData())
	}
	return err
}
