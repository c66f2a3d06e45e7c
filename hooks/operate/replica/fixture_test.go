package replica

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"onceover/hooks/platform/bucket"
	"onceover/hooks/platform/bucket/buckettest"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
)

// instance is a process with a small database of numbered rows.
type instance struct {
	*Replica
	t     *testing.T
	dir   string
	clock clock.Clock
	sql   *sql.DB
}

func newServer(t *testing.T) *buckettest.Server {
	t.Parallel()
	server := buckettest.New()
	t.Cleanup(server.Close)
	return server
}

func newInstance(t *testing.T, server *buckettest.Server, dir string) *instance {
	in := &instance{t: t, dir: dir}
	in.Replica = New(Config{Wait: true, Lease: time.Hour}, server.Bucket("inbox"), Deps{Dir: dir, Clock: &in.clock,
		Verify:  func(ctx context.Context, dir string) error { return sqlite.CheckFile(ctx, store.FileIn(dir)) },
		HasRoom: func(context.Context) bool { return true },
		MoveAside: func(dir string) error {
			path := store.FileIn(dir)
			return errors.Join(os.RemoveAll(path), os.RemoveAll(path+"-wal"), os.RemoveAll(path+"-shm"))
		}})
	t.Cleanup(in.kill)
	return in
}

// start takes the lease, which must be free, and opens the database.
func start(t *testing.T, server *buckettest.Server, dir string) *instance {
	t.Helper()
	in := newInstance(t, server, dir)
	in.must(in.Take(t.Context(), func() {}))
	in.open()
	return in
}

func (in *instance) open() {
	in.t.Helper()
	var err error
	in.sql, err = sql.Open("sqlite", store.FileIn(in.dir)+
		"?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=wal_autocheckpoint(0)&_pragma=secure_delete(ON)&_pragma=synchronous(OFF)")
	in.must(err)
	in.exec(`CREATE TABLE IF NOT EXISTS rows (seq INTEGER PRIMARY KEY AUTOINCREMENT, text);
		CREATE VIEW IF NOT EXISTS log_end AS SELECT coalesce(max(seq), 0) AS seq FROM sqlite_sequence`)
	in.Start(func(ctx context.Context) (end int64, err error) {
		return end, in.sql.QueryRowContext(ctx, `SELECT seq FROM log_end`).Scan(&end)
	})
	in.must(in.Wait(in.t.Context()))
}

func (in *instance) must(err error) {
	in.t.Helper()
	if err != nil {
		in.t.Fatal(err)
	}
}

func (in *instance) exec(query string, args ...any) {
	in.t.Helper()
	_, err := in.sql.Exec(query, args...)
	in.must(err)
}

// add commits a row, and returns nil if it may be acknowledged.
func (in *instance) add(text string) error {
	in.t.Helper()
	in.exec(`INSERT INTO rows (text) VALUES (?)`, text)
	return in.Wait(in.t.Context())
}

func (in *instance) rows() string { return rowsOf(in.t, in.sql) }

func rowsOf(t *testing.T, db *sql.DB) (rows string) {
	t.Helper()
	if err := db.QueryRow(`SELECT coalesce(group_concat(text, ' '), '') FROM rows WHERE length(text) < 100`).Scan(&rows); err != nil {
		t.Fatal(err)
	}
	return rows
}

func (in *instance) expect(want string) {
	in.t.Helper()
	if got := in.rows(); got != want {
		in.t.Fatalf("the rows are %q, want %q", got, want)
	}
}

func (in *instance) stop() {
	in.t.Helper()
	in.must(in.Flush(in.t.Context(), Stop))
	in.kill()
}

// kill tells the bucket nothing.
func (in *instance) kill() {
	in.uploading.Stop()
	in.renewing.Stop()
	if in.sql != nil {
		in.sql.Close()
	}
	in.Close()
	in.db = nil
}

// expire makes the lease free, as if its holder had been silent for long.
func (in *instance) expire() {
	in.t.Helper()
	text, _, err := in.place.Get(in.t.Context(), leaseKey)
	in.must(err)
	expired := strings.Replace(string(text), `"seconds":3600`, `"seconds":-2`, 1)
	_, err = in.place.Put(in.t.Context(), leaseKey, strings.NewReader(expired), bucket.If{})
	in.must(err)
}

func (in *instance) files() *files {
	in.t.Helper()
	replica, err := listFiles(in.t.Context(), in.place)
	in.must(err)
	return replica
}

func expectRefusal(t *testing.T, server *buckettest.Server, dir string, words ...string) {
	t.Helper()
	in := newInstance(t, server, dir)
	err := in.Take(t.Context(), func() {})
	in.must(in.Flush(t.Context(), Stop))
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want a refusal with %q", err, word)
		}
	}
}

func copyOf(t *testing.T, dir string) string {
	to := t.TempDir()
	if err := os.CopyFS(to, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return to
}
