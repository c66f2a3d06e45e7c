package harness

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
	_ "modernc.org/sqlite" // tests read the inbox's file directly
)

// The admin that every inbox starts with.
const (
	AdminEmail    = "admin@example.com"
	AdminPassword = "correct horse battery"
)

// Inbox is a main node with its own data folder.
type Inbox struct {
	*Process
	Dir string
	// Env is the environment of the next start, each entry NAME=value. The last
	// entry for a name wins.
	Env []string
	// Socket, if set, is passed to the next start as systemd would pass it.
	Socket *os.File

	t     testing.TB
	url   atomic.Pointer[string]
	db    *sql.DB
	token string
	kills int
}

// migrated is the file of a database that has never served. Copying it is much faster than migrating.
var migrated = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "onceover-migrated-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if out, err := Command(nil, "migrate", "up", "--dir", dir).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("migrate: %w: %s", err, out)
	}
	return os.ReadFile(filepath.Join(dir, "data.db"))
})

// Start starts an inbox with no events, and an admin.
func Start(t testing.TB, env ...string) *Inbox {
	t.Helper()
	dir := t.TempDir()
	data, err := migrated()
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "data.db"), data, 0o600)); err != nil {
		t.Fatal(err)
	}
	return StartIn(t, dir, env...)
}

// StartIn starts an inbox on the given data folder.
func StartIn(t testing.TB, dir string, env ...string) *Inbox {
	t.Helper()
	if slices.Contains(env, SmallHost) {
		SkipWithRaceDetector(t)
	}
	in := &Inbox{t: t, Dir: dir, Env: append([]string{"ONCEOVER_ADMIN_EMAIL=" + AdminEmail, "ONCEOVER_ADMIN_PASSWORD=" + AdminPassword}, env...)}
	in.Resume()
	return in
}

// Kill ends the process as kill -9 does. Tests kill so often that two would fall on one event by chance, and make it
// a dead letter, which waits for an admin. So every second kill loses the unsynced strikes, as a power cut may.
func (in *Inbox) Kill() {
	in.Process.Kill()
	in.kills++
	if in.kills%2 == 0 {
		_ = os.Remove(filepath.Join(in.Dir, "strikes.json")) // the folder may be gone
	}
}

// Resume starts the inbox again after Kill or Stop. It takes a new port, since
// another test may have been given the old one.
func (in *Inbox) Resume() {
	in.t.Helper()
	command := Command(in.Env, "serve", "--http", "127.0.0.1:0", "--dir", in.Dir)
	if in.Socket != nil {
		activate(command, in.Socket)
	}
	in.Process = Launch(in.t, command)
	in.url.Store(new("http://" + in.Addr))
}

// Follow finds the inbox again after it has started over by itself, on another port.
func (in *Inbox) Follow() {
	ports := listening.FindAllStringSubmatch(in.Output(), -1)
	in.Addr = "127.0.0.1:" + ports[len(ports)-1][1]
	in.url.Store(new("http://" + in.Addr))
}

// URL returns where the inbox answers now. It is safe to call during a restart.
func (in *Inbox) URL() string { return *in.url.Load() }

// Send posts a body to a path, with headers as name, value pairs.
func (in *Inbox) Send(path, body string, header ...string) Reply {
	in.t.Helper()
	return Must(in.t, Do(nil, http.MethodPost, in.URL()+path, body, header...))
}

// Post posts a body to the default source, and expects it to be accepted.
func (in *Inbox) Post(body string) Reply {
	in.t.Helper()
	return in.Send("/webhook", body, "Content-Type", "application/json").Expect(http.StatusOK)
}

// PostParts posts head and rest to the default source as one body. It copies
// neither, so many large bodies can share a rest. It is safe to call from any goroutine.
func (in *Inbox) PostParts(head, rest string) Reply {
	request, err := http.NewRequest(http.MethodPost, in.URL()+"/webhook", io.MultiReader(strings.NewReader(head), strings.NewReader(rest)))
	if err != nil {
		return Reply{Err: err}
	}
	request.ContentLength = int64(len(head) + len(rest))
	return send(plainClient, request)
}

// API calls PocketBase's API as the admin, with a JSON body.
func (in *Inbox) API(method, path, body string) Reply {
	in.t.Helper()
	return in.asAdmin(method, "/api"+path, body)
}

func (in *Inbox) asAdmin(method, path, body string) Reply {
	in.t.Helper()
	if in.token == "" {
		in.token = in.Token("_superusers", AdminEmail, AdminPassword)
	}
	return Must(in.t, Do(nil, method, in.URL()+path, body, "Content-Type", "application/json", "Authorization", in.token))
}

// Token signs in through PocketBase's API.
func (in *Inbox) Token(collection, email, password string) string {
	in.t.Helper()
	reply := in.Send("/api/collections/"+collection+"/auth-with-password",
		`{"identity":"`+email+`","password":"`+password+`"}`, "Content-Type", "application/json").Expect(http.StatusOK)
	return gjson.Get(reply.Body, "token").String()
}

// Create adds a record through the records API and returns its id.
func (in *Inbox) Create(collection, body string) string {
	in.t.Helper()
	return gjson.Get(in.API(http.MethodPost, "/collections/"+collection+"/records", body).Expect(http.StatusOK).Body, "id").String()
}

// DB opens the inbox's database beside the running process.
func (in *Inbox) DB() *sql.DB {
	in.t.Helper()
	if in.db == nil {
		db, err := sql.Open("sqlite", filepath.Join(in.Dir, "data.db")+"?_pragma=busy_timeout(10000)")
		if err != nil {
			in.t.Fatal(err)
		}
		// Holding no connection leaves recovery after a kill to the inbox itself.
		db.SetMaxIdleConns(0)
		in.t.Cleanup(func() { db.Close() })
		in.db = db
	}
	return in.db
}

// Int returns the number that a query selects.
func (in *Inbox) Int(query string, args ...any) int {
	in.t.Helper()
	return selectOne[int](in, query, args)
}

// Text returns the text that a query selects.
func (in *Inbox) Text(query string, args ...any) string {
	in.t.Helper()
	return selectOne[string](in, query, args)
}

func selectOne[T any](in *Inbox, query string, args []any) (value T) {
	in.t.Helper()
	if err := in.DB().QueryRow(query, args...).Scan(&value); err != nil {
		in.t.Fatalf("%s: %v", query, err)
	}
	return value
}

// ExpectInt fails the test unless the query selects want.
func (in *Inbox) ExpectInt(want int, query string, args ...any) {
	in.t.Helper()
	if got := in.Int(query, args...); got != want {
		in.t.Fatalf("%s: got %d, want %d", query, got, want)
	}
}

// AwaitInt waits until the query selects want.
func (in *Inbox) AwaitInt(want int, query string, args ...any) {
	in.t.Helper()
	Eventually(in.t, query, func() bool { return in.Int(query, args...) == want })
}

// RecordID returns the record id of the event with this sender's id.
func (in *Inbox) RecordID(eventID string) string {
	in.t.Helper()
	return in.Text(`SELECT id FROM events WHERE event_id = ?`, eventID)
}

// ExpectBody fails the test unless the event with this sender's id has exactly this body.
func (in *Inbox) ExpectBody(eventID, want string) {
	in.t.Helper()
	if got := in.asAdmin(http.MethodGet, "/events/"+in.RecordID(eventID)+"/body", "").Expect(http.StatusOK).Body; got != want {
		in.t.Fatalf("the body of %s is %.200q, want %.200q", eventID, got, want)
	}
}

// AwaitIndex waits until every event can be found, and its money is in the totals.
func (in *Inbox) AwaitIndex() {
	in.t.Helper()
	in.AwaitInt(0, `SELECT EXISTS (SELECT 1 FROM search_queue) OR EXISTS (SELECT 1 FROM money_queue)
		OR EXISTS (SELECT 1 FROM money_reports WHERE account = 0)
		OR EXISTS (SELECT 1 FROM events WHERE seq > (SELECT seq FROM cursors WHERE name = 'search'))`)
}

// AwaitRouting waits until every destination has taken or passed over every event, so that no change to it decides that.
func (in *Inbox) AwaitRouting() {
	in.t.Helper()
	in.AwaitInt(0, `SELECT count(*) FROM outboxes WHERE destination IS NOT NULL AND routed < (SELECT max(seq) FROM events)`)
}

// ExpectConsistent fails the test unless the file is sound, the totals agree
// with the rows, and nothing is left of a deleted event.
func (in *Inbox) ExpectConsistent() {
	in.t.Helper()
	if result := in.Text(`PRAGMA integrity_check`); result != "ok" {
		in.t.Fatalf("integrity_check: %s", result)
	}
	const counted = `SELECT source, count(*), sum(duplicate_count), sum(replay_count), sum(differing_count), sum(summary_state = 'pending'),
		sum(summary_state = 'done'), sum(summary_state = 'failed'), sum(summary_state = 'skipped') FROM events GROUP BY source`
	const kept = `SELECT source, events, duplicates, replays, differing, pending, done, failed, skipped FROM source_totals
		WHERE events OR duplicates OR replays OR differing OR pending OR done OR failed OR skipped`
	in.ExpectInt(0, `SELECT count(*) FROM (`+counted+` EXCEPT `+kept+`)`)
	in.ExpectInt(0, `SELECT count(*) FROM (`+kept+` EXCEPT `+counted+`)`)
	in.ExpectInt(0, `SELECT (SELECT count(*) FROM events) - coalesce(sum(events), 0) FROM hourly_totals`)
	in.ExpectInt(0, `SELECT count(*) FROM events WHERE removed = '' AND seq NOT IN (SELECT seq FROM bodies)`)
	for _, table := range []string{"bodies", "differing_bodies", "deliveries", "search_queue", "event_references", "summary_queue", "forwards"} {
		in.ExpectInt(0, `SELECT count(*) FROM `+table+` WHERE seq NOT IN (SELECT seq FROM events)`)
	}
	in.ExpectInt(0, `SELECT count(*) FROM summary_queue JOIN events USING (seq) WHERE summary_state != 'pending'`)
	in.ExpectInt(0, `SELECT count(*) FROM envelopes WHERE id NOT IN (SELECT envelope FROM bodies WHERE envelope IS NOT NULL)`)
	in.ExpectInt(0, `SELECT count(*) FROM outboxes o WHERE (pending, failed) !=
		(SELECT count(*) FILTER (WHERE state = 'pending'), count(*) FILTER (WHERE state = 'failed') FROM forwards WHERE outbox = o.id)`)
	in.ExpectInt(0, `SELECT count(*) FROM search WHERE rowid NOT IN (SELECT seq FROM events)`)
}
