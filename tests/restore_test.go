package tests

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"onceover/tests/harness"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// restoreAwait waits for the process to start over, then restarts it on a port that the harness knows.
func restoreAwait(t *testing.T, in *harness.Inbox) {
	t.Helper()
	harness.Eventually(t, "the process starts over", func() bool { return strings.Count(in.Output(), "Onceover is ready") == 2 })
	serveRefused(t, "already serving", nil, "serve", "--http", "127.0.0.1:0", "--dir", in.Dir)
	in.Stop()
	in.Resume()
}

// restoreFiles returns the names in a backup, and its database.
func restoreFiles(t *testing.T, path string) (names string, database []byte) {
	t.Helper()
	backup, err := zip.OpenReader(path)
	noError(t, err)
	defer backup.Close()
	for _, file := range backup.File {
		names += file.Name + " "
	}
	database, err = fs.ReadFile(backup, "data.db")
	noError(t, err)
	return names, database
}

// restoreEdited returns a database file after a script has run on it.
func restoreEdited(t *testing.T, database []byte, script string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.db")
	noError(t, os.WriteFile(path, database, 0o600))
	db, err := sql.Open("sqlite", path)
	noError(t, err)
	_, err = db.Exec(script)
	noError(t, errors.Join(err, db.Close()))
	database, err = os.ReadFile(path)
	noError(t, err)
	return database
}

func restoreZip(t *testing.T, name string, content []byte) []byte {
	t.Helper()
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	file, err := writer.Create(name)
	noError(t, err)
	_, err = file.Write(content)
	noError(t, errors.Join(err, writer.Close()))
	return archive.Bytes()
}

func TestABackupThatIsNotSoundIsRefusedAndTheDataStays(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_WEBHOOK_TOKEN=closed")
	_, good := restoreFiles(t, backupMake(in, "good.zip"))
	in.Send("/webhook?token=closed", `{"event_id":"kept"}`).Exactly(answerNew)
	zeroed := slices.Clone(good)
	clear(zeroed[40*4096 : 44*4096])
	holding := func(database []byte) []byte { return restoreZip(t, "data.db", database) }

	admin := in.Admin()
	for i, c := range []struct {
		archive []byte
		why     string
	}{
		{holding(nil), "Its database is empty"},
		{holding(restoreEdited(t, nil, `CREATE TABLE recipes (name)`)), "not Onceover's"},
		{holding(restoreEdited(t, good, `DELETE FROM _migrations WHERE file > '1798'`)), "not Onceover's"},
		{holding(zeroed), "damaged or incomplete"},
		{holding(good[:len(good)/2]), "damaged or incomplete"},
		{holding(restoreEdited(t, good, `INSERT INTO _migrations VALUES ('1999999999_future.go', 1)`)), "from a newer release"},
		{holding(restoreEdited(t, good, `UPDATE _params SET value = 'encrypted'`)), "cannot start on its database"},
		{holding(good)[:1000], "cannot be read"},
		{restoreZip(t, "notes.txt", good), "holds no data.db"},
	} {
		name := fmt.Sprintf("bad%d.zip", i)
		noError(t, os.WriteFile(filepath.Join(in.Dir, "backups", name), c.archive, 0o600))
		if i%2 == 0 {
			in.API(http.MethodPost, "/backups/"+name+"/restore", "").Expect(http.StatusNoContent) // as the dashboard does
		} else {
			admin.Submit("/backups/" + name + "/restore").Expect(http.StatusOK)
		}
		admin.Await("/status", "The restore of "+name+" failed.").Expect(http.StatusOK, c.why, "The data is as it was", "Events are being stored")
		in.Send("/webhook?token=closed", `{"event_id":"kept"}`).Exactly(answerDuplicate)
	}
	in.Kill()
	in.Resume()
	admin.Page("/backups", "The restore of bad8.zip failed.").Without("Replaced by a restore")
	in.Send("/webhook?token=closed", `{"event_id":"kept"}`).Exactly(answerDuplicate)
}

func TestARestoreInPlaceAcceptsNothingThatItWouldLose(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_METRICS_TOKEN=scrape")
	admin := in.Admin()
	in.Post(`{"event_id":"kept"}`)
	backupMake(in, "good.zip")
	in.Post(`{"event_id":"later"}`)
	token := in.Token("_superusers", harness.AdminEmail, harness.AdminPassword)

	// A request that waits for the write lock keeps the restore from going on.
	holder, err := in.DB().Begin()
	noError(t, err)
	_, err = holder.Exec(`DELETE FROM write_probe`)
	noError(t, err)
	var waiting sync.WaitGroup
	url := in.URL()
	waiting.Go(func() { harness.Do(nil, http.MethodPost, url+"/webhook", `{"event_id":"waiting"}`) })
	// Its answer waits for the audit trail, and so for the lock.
	waiting.Go(func() {
		harness.Do(nil, http.MethodPost, url+"/api/backups/good.zip/restore", "", "Authorization", token)
	})
	harness.Eventually(t, "the restore begins", func() bool { return metricsGet(t, in, "/healthz").Has("being restored") })
	in.Send("/webhook", `{"event_id":"during"}`).Expect(http.StatusServiceUnavailable)
	admin.Submit("/backups").Expect(http.StatusOK, "is under way")
	noError(t, holder.Rollback())
	waiting.Wait()
	restoreAwait(t, in)
	for id, want := range map[string]string{"kept": answerDuplicate, "later": answerNew, "during": answerNew} {
		in.Post(`{"event_id":"` + id + `"}`).Exactly(want)
	}
	in.ExpectConsistent()
	metricsGet(t, in, "/metrics", "Authorization", "Bearer scrape").Expect(http.StatusOK, "\nonceover_last_backup_timestamp_seconds 1.")
}

func TestTheReplacedDatabaseIsKeptUntilItIsPutBackOrDiscarded(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	backupMake(in, "good.zip")
	in.Post(`{"event_id":"later"}`)
	admin.Page("/backups/good.zip/restore", "will not retry")
	admin.Submit("/backups/good.zip/restore").Expect(http.StatusOK, "Checking and restoring")
	restoreAwait(t, in)
	in.ExpectInt(0, `SELECT count(*) FROM events`)
	for range 25 { // restarts
		upkeepExec(t, in, `INSERT INTO uptime (started_at, seen_at, ended_by) SELECT max(seen_at) + 1, max(seen_at) + 1, 'stop' FROM uptime`)
	}
	admin.Page("/status", "good.zip was restored", "whose events are gone", "none will retry", "1 database kept", "earlier outages too")
	if names, _ := restoreFiles(t, backupMake(in, "next.zip")); names != "data.db auxiliary.db " {
		t.Errorf("the next backup holds %s", names)
	}

	replaced := func() string {
		return regexp.MustCompile(`/backups/replaced/[^/]+`).FindString(admin.Page("/backups").Body)
	}
	admin.Submit(replaced() + "/restore").Expect(http.StatusOK)
	restoreAwait(t, in)
	in.Post(`{"event_id":"later"}`).Exactly(answerDuplicate)

	admin.Submit(replaced()+"/discard").Expect(http.StatusOK, "is discarded").Without("Replaced by a restore")
	if left, _ := filepath.Glob(filepath.Join(in.Dir, "replaced", "*")); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestABackupOnS3IsMadeListedAndRestored(t *testing.T) {
	t.Parallel()
	backUpThrough(t, newBucket(t).URL("any"))
}

// backUpThrough takes a bucket as a replica's URL names it, and restores a backup from there onto another inbox.
func backUpThrough(t *testing.T, bucketURL string) {
	bucket, err := url.Parse(bucketURL)
	noError(t, err)
	start := func() *harness.Inbox {
		in := harness.Start(t)
		in.API(http.MethodPatch, "/settings", fmt.Sprintf(`{"backups":{"s3":{"enabled":true,"bucket":%q,"region":"us-east-1","endpoint":%q,
			"accessKey":"test-key","secret":"test-secret","forcePathStyle":true}}}`, bucket.Host, bucket.Query().Get("endpoint"))).Expect(http.StatusOK)
		return in
	}
	lost := start()
	noise := make([]byte, 8<<20) // more than one part of an upload
	_, _ = rand.Read(noise)
	lost.Post(fmt.Sprintf(`{"event_id":"kept","noise":"%x"}`, noise))
	lost.API(http.MethodPost, "/backups", `{"name":"far.zip"}`).Expect(http.StatusNoContent)
	lost.Post(`{"event_id":"later"}`)
	lost.Kill()

	in := start()
	admin := in.Admin()
	admin.Page("/backups", bucket.Host, "far.zip").Without("is gone")
	admin.Submit("/backups/far.zip/restore").Expect(http.StatusOK)
	restoreAwait(t, in)
	in.Post(`{"event_id":"kept"}`).Exactly(answerDuplicate)
	in.Post(`{"event_id":"later"}`).Exactly(answerNew)
	in.Admin().Submit("/backups/far.zip/delete").Expect(http.StatusOK).Without("/backups/far.zip")
}

func TestBackupsAreMadeScheduledDownloadedAndMissedOnTheirPage(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_METRICS_TOKEN=scrape")
	admin := in.Admin()
	admin.Submit("/backups/schedule", "cron", "off").Expect(http.StatusOK)
	admin.Page("/status", "No backups are scheduled", "None yet")
	for _, form := range [][]string{{}, {"cron", "daily", "keep", "3"}, {"cron", "0 3 * * *", "keep", "0"}} {
		admin.Submit("/backups/schedule", form...).Expect(http.StatusOK, "Nothing was changed", "No backups are scheduled")
	}
	admin.Submit("/backups/schedule", "cron", "0 3 * * *", "keep", "7").Expect(http.StatusOK, "is saved").Without("No backups are scheduled")
	in.API(http.MethodGet, "/crons", "").Expect(http.StatusOK, `"id":"__pbAutoBackup__","expression":"0 3 * * *"`)

	admin.Submit("/backups").Expect(http.StatusOK)
	download := regexp.MustCompile(`/backups/([^/]+)/download`).FindStringSubmatch(admin.Await("/backups", "/download").Body)
	stored, err := os.ReadFile(filepath.Join(in.Dir, "backups", download[1]))
	noError(t, err)
	if admin.Page(download[0]).Body != string(stored) {
		t.Error("the download is not the backup")
	}
	admin.Get("/backups/..%2Fdata.db/download").Expect(http.StatusNotFound)
	harness.Eventually(t, "the backup is over", func() bool { return !admin.Page("/backups").Has("Making a backup") })
	admin.Page("/status").Without("None yet", "is gone")

	admin.Submit("/backups/"+download[1]+"/delete").Expect(http.StatusOK, "is deleted", "The last backup is gone")
	admin.Page("/status", "The last backup is gone", "None is left")
	metricsGet(t, in, "/metrics", "Authorization", "Bearer scrape").Expect(http.StatusOK, "\nonceover_backups 0")
	admin.Submit("/backups/schedule", "cron", "off").Expect(http.StatusOK, "No backups are scheduled")
}
