package tests

import (
	"bytes"
	"database/sql"
	"errors"
	"net/http"
	"path/filepath"
	"testing"

	"onceover/tests/harness"
)

func TestWhatPeopleTypeIsInNoActivityLogOrBackup(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Stop()
	// An entry of the first release, in a folder that has not been upgraded.
	logs, err := sql.Open("sqlite", filepath.Join(in.Dir, "auxiliary.db"))
	noError(t, err)
	_, err = logs.Exec(`INSERT INTO _logs (message, data) VALUES ('GET /?q=privateword', '{"type":"request"}')`)
	noError(t, errors.Join(err, logs.Close()))
	upkeepExec(t, in, `DELETE FROM _migrations WHERE file LIKE '%activity_log%'`)
	in.Resume()

	admin := in.Admin()
	admin.Page("/?q=privateword")
	admin.Page("/events.csv?q=privateword")
	in.Guest().Get("/?q=privateword")
	in.Guest().Get("/invitations/privateword")
	in.Guest().Get("/no/such/privateword")
	in.Guest().Get("/api/health", "Referer", in.URL()+"/invitations/privateword")
	in.Guest().Get("/api/backups/a.zip?token=privateword").Expect(http.StatusForbidden)
	in.Guest().Get("/api/files/users/a/b.png?token=privateword").Expect(http.StatusNotFound)
	in.API(http.MethodGet, "/collections/events/records?filter=summary~'privateword'", "").Expect(http.StatusOK)
	in.API(http.MethodGet, "/collections/events/records?filter=privateword~'x'", "").Expect(http.StatusBadRequest)
	in.API(http.MethodPost, "/sql", `{"query":"SELECT privateword"}`).Expect(http.StatusBadRequest)
	in.Stop() // which writes the log
	in.Resume()

	metricsLogged(in).Expect(http.StatusOK, "GET /api/collections/events/records", "Bad Request").Without("privateword")
	if bytes.Contains(backupBytes(t, backupMake(in, "later.zip")), []byte("privateword")) {
		t.Error("the word is in the backup")
	}
}

func TestOtherSitesMayCallTheAPIAndNotThePages(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	allowed := func(method, path string) bool {
		reply := harness.Must(t, harness.Do(nil, method, in.URL()+path, "", "Origin", "https://example.com", "Access-Control-Request-Method", "POST"))
		return reply.Header.Get("Access-Control-Allow-Origin") != ""
	}
	if !allowed(http.MethodOptions, "/api/collections/events/records") || allowed(http.MethodGet, "/login") {
		t.Error("CORS must be on for the API and off for the pages")
	}
}
