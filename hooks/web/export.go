package web

import (
	"encoding/csv"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
)

// exportPage keeps each read short: a long one would hold up checkpoints.
const exportPage = 1000

// misread matches what a spreadsheet would not leave as it is: a formula, and
// digits that it would round, strip of zeros, or take for a date.
var misread = regexp.MustCompile(`^[\s\p{Z}\p{C}]*[=+\-@＝＋－＠]|^[\t\r\n]|^(\d{12,}|0\d+|\.?\d+[.,:/eE-][\d.,:/eE+-]*\d|\.\d+)$`)

// laterFormula would begin a cell in a spreadsheet that splits at semicolons.
var laterFormula = regexp.MustCompile(`(;[\s"]*)([=+\-@])`)

// asText gives such a cell the leading apostrophe that marks text.
func asText(cell string) string {
	cell = laterFormula.ReplaceAllString(cell, "$1'$2")
	if misread.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

func (s *Site) export(e *core.RequestEvent) error {
	query, filter, err := s.readQuery(e)
	if err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	ctx, zone, address := e.Request.Context(), zoneOf(e), s.address(e).String()
	found, err := s.resolve(e, query, filter)
	if err != nil {
		return err
	}
	page, err := found.Page(ctx, query.Place(), exportPage)
	if err != nil {
		return err
	}
	s.auditSelection(e)
	out := beginCSV(e, "events.csv", "event_id", "source", "type", "summary", "summary_by", "summary_state",
		"duplicate_count", "created_at", "happened_at", "test", "link")
	for {
		_ = http.NewResponseController(e.Response).SetWriteDeadline(time.Now().Add(time.Minute)) // else the server's own holds
		for _, r := range s.titled(page.Events...) {
			_ = out.Write([]string{asText(r.EventID), asText(r.Source), asText(r.Type), asText(r.Summary), asText(summaryBy(r.Event)), string(r.SummaryState),
				strconv.FormatInt(r.Duplicates, 10), timeCell(r.CreatedAt, zone), timeCell(r.HappenedAt, zone), strconv.FormatBool(r.Test), address + "/events/" + r.ID})
		}
		if out.Flush(); out.Error() != nil || !page.More {
			return out.Error()
		}
		if page, err = found.Page(ctx, page.Next, exportPage); err != nil {
			abortExport(err)
		}
	}
}

func summaryBy(event store.Event) string {
	if event.SummaryBy == "" {
		return "built-in"
	}
	return event.SummaryBy
}

func timeCell(t time.Time, zone *time.Location) string {
	if t.IsZero() {
		return ""
	}
	return t.In(zone).Format(time.RFC3339)
}

// beginCSV starts a download that a spreadsheet can open. The writer keeps its first error for Error.
func beginCSV(e *core.RequestEvent, name string, columns ...string) *csv.Writer {
	e.Response.Header().Set("Content-Type", "text/csv; charset=utf-8")
	e.Response.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	_, _ = io.WriteString(e.Response, "\ufeff") // without the byte-order mark, Excel misreads accents
	out := csv.NewWriter(e.Response)
	out.UseCRLF = true
	_ = out.Write(columns)
	return out
}

// abortExport breaks the connection, which keeps half an export from passing for a whole one.
func abortExport(err error) {
	slog.Warn("an export was cut short", "error", err)
	panic(http.ErrAbortHandler)
}
