package monitor

import (
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/router"
	"golang.org/x/time/rate"

	"onceover/hooks/event/payload"
	"onceover/hooks/platform/clock"
)

// maxLogged is how many characters of each of a request's values the activity log keeps.
const maxLogged = 300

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
		log.Data["url"] = path
		log.Message = method + " " + payload.Line(path, maxLogged)
		delete(log.Data, "referer")
		// An error quotes the filter or the SQL that caused it.
		if _, failed := log.Data["error"]; failed && (hadQuery || path == "/api/sql" || path == "/api/batch") {
			status, _ := log.Data["status"].(int64)
			log.Data["error"] = http.StatusText(int(status))
			delete(log.Data, "details")
		}
		for key, value := range log.Data {
			if text := fmt.Sprint(value); len(text) > maxLogged {
				log.Data[key] = payload.Line(text, maxLogged)
			}
		}
	}
	return e.Next()
}

// LimitGuestsInLog returns a hook for the creation of the activity log's rows. It keeps 200 requests of guests,
// and then one a minute, since anyone can send any number.
func LimitGuestsInLog(now *clock.Clock) func(*core.ModelEvent) error {
	allowance := rate.NewLimiter(rate.Every(time.Minute), 200)
	return func(e *core.ModelEvent) error {
		log, ok := e.Model.(*core.Log)
		if !ok || log.Data["type"] != "request" || log.Data["auth"] != "" {
			return e.Next()
		}
		if !allowance.AllowN(now.Now(), 1) {
			return nil
		}
		return e.Next()
	}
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
		slog.Error("a request failed",
			"route", e.Request.Pattern, "status", failure.Status, "error", err, "cause", failure.RawData())
	}
	return err
}
