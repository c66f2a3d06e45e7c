package main

// The benchmark runs two releases whose tables differ. So it reads only what users
// may rely on: the pages, the fields of the events collection, and source_totals.

import (
	"database/sql"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"onceover/tests/harness"
)

const (
	binaryVariable = "ONCEOVER_TEST_BINARY"
	allowLoopback  = "ONCEOVER_FORWARD_ALLOW=127.0.0.1/32"
	eventsStored   = `SELECT coalesce(sum(events), 0) FROM source_totals`
	// someFound is a link to an event.
	someFound = `href="/events/`
)

// binary is a build of Onceover.
type binary struct{ name, path string }

// start runs an inbox on a folder. The harness takes the path from the
// environment, so two starts must not overlap.
func (b binary) start(s *scope, dir string, env ...string) *harness.Inbox {
	defer os.Setenv(binaryVariable, os.Getenv(binaryVariable))
	s.must(os.Setenv(binaryVariable, b.path))
	return harness.StartIn(s, dir, env...)
}

func addDestination(in *harness.Inbox, url, slug string) {
	in.Create("destinations", fmt.Sprintf(`{"url":%q,"secret":"whsec_%s","source":%q}`,
		url, base64.StdEncoding.EncodeToString([]byte(secret+secret)), in.Text(`SELECT id FROM sources WHERE slug = ?`, slug)))
}

// await is for work that may outlast the harness's patience. Asking takes time
// from that work, so the pause grows to a fiftieth of the wait so far.
func await(s *scope, what string, done func() bool) {
	for started := time.Now(); !done(); time.Sleep(20*time.Millisecond + time.Since(started)/50) {
		if time.Since(started) > 3*time.Hour {
			s.Fatalf("gave up waiting until %s", what)
		}
	}
}

const catchingUp = "index is catching up"

// awaitIndex waits until a search no longer warns that events may be missing from it.
func awaitIndex(s *scope, admin *harness.Session) {
	await(s, "the search index has caught up", func() bool { return !admin.Page("/?q=nowhere", "Sign out").Has(catchingUp) })
}

// expectFound fails unless a search finds order n. It keeps awaitIndex honest if its notice is reworded.
func expectFound(admin *harness.Session, n int) {
	admin.Page(fmt.Sprint("/?q=", firstOrder+n), someFound)
}

// copyOf returns a scratch copy of a stopped inbox's folder.
func copyOf(s *scope, original string) string {
	dir := s.TempDir()
	s.must(os.CopyFS(dir, os.DirFS(original)))
	// Unsynced, the copy would be written out during the first measurement.
	copied, err := os.OpenFile(filepath.Join(dir, "data.db"), os.O_WRONLY, 0)
	s.must(err)
	defer copied.Close()
	s.must(copied.Sync())
	return dir
}

// usedBytes returns the size of a folder's database without its free pages.
func usedBytes(s *scope, dir string) int64 {
	return selectNumber(s, dir, `SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`)
}

func selectNumber(s *scope, dir, query string) (n int64) {
	db := openData(s, dir)
	defer db.Close()
	s.must(db.QueryRow(query).Scan(&n))
	return n
}

func openData(s *scope, dir string) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(dir, "data.db")+"?_pragma=busy_timeout(10000)")
	s.must(err)
	return db
}
