package web

import (
	"encoding/csv"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"time"

	"github.com/pocketbase/pocketbase/core"
)

// misread matches what a spreadsheet would not leave as it is: a formula, and
// digits that it would round, strip of zeros, or take for a date.
var misread = regexp.MustCompile(`^[\s\p{Z}\p{C}]*[=+\-@＝＋－＠]|^[\t\r\n]|^(\d{12,}|0\d+|\.?\d+[.,:/eE-][\d.,:/eE+-]*\d|\.\d+)$`)

// laterFormula would begin a cell in a spreadsheet that splits at semicolons.
var laterFormula = regexp.MustCompile(`(;[\s"]*)([=+\-@])`)

// AsText gives such a cell the leading apostrophe that marks text.
func AsText(cell string) string {
	cell = laterFormula.ReplaceAllString(cell, "$1'$2")
	if misread.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

// TimeCell gives a time in the reader's zone, and the zero time as an empty cell.
func TimeCell(t time.Time, zone *time.Location) string {
	if t.IsZero() {
		return ""
	}
	return t.In(zone).Format(time.RFC3339)
}

// BeginCSV starts a download that a spreadsheet can open. The writer keeps its first error for Error.
func BeginCSV(e *core.RequestEvent, name string, columns ...string) *csv.Writer {
	e.Response.Header().Set("Content-Type", "text/csv; charset=utf-8")
	e.Response.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
	_, _ = io.WriteString(e.Response, "\ufeff") // without the byte-order mark, Excel misreads accents
	out := csv.NewWriter(e.Response)
	out.UseCRLF = true
	_ = out.Write(columns)
	return out
}

// AbortExport breaks the connection, which keeps half an export from passing for a whole one.
func AbortExport(err error) {
	slog.Warn("an export was cut short", "error", err)
	panic(http.ErrAbortHandler)
}
