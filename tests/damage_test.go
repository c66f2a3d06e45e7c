package tests

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"onceover/tests/harness"
)

// damageZero overwrites the first page of a table or an index. Only the log may hold a newer copy.
func damageZero(t *testing.T, in *harness.Inbox, name string) {
	t.Helper()
	page := in.Int(`SELECT rootpage FROM sqlite_schema WHERE name = ?`, name)
	file, err := os.OpenFile(filepath.Join(in.Dir, "data.db"), os.O_WRONLY, 0)
	noError(t, err)
	defer file.Close()
	_, err = file.WriteAt(make([]byte, 4096), int64(page-1)*4096)
	noError(t, err)
}

func TestDamageIsFoundAtTheStartAndStaysUntilARestore(t *testing.T) {
	t.Parallel()
	channel := alertListen(t)
	in := harness.Start(t, channel.env)
	admin := in.Admin()
	in.Post(`{"event_id":"kept"}`)
	backupMake(in, "good.zip")
	check := []string{"check", "--dir", in.Dir}
	commandExpect(t, nil, check, 0, "is sound")
	in.Kill()
	damageZero(t, in, "invitations")
	commandExpect(t, nil, check, 1, "damaged or incomplete", "unzip the latest backup")

	for range 2 {
		in.Resume()
		metricsGet(t, in, "/healthz").Expect(http.StatusServiceUnavailable, "damaged")
		in.Post(`{"event_id":"spared"}`)
		metricsGet(t, in, "/healthz").Expect(http.StatusServiceUnavailable, "damaged")
		channel.expect(in, "alert: The database is damaged.")
		in.Stop()
	}
	in.Resume()
	admin.Page("/status", "The database is damaged", "restore a backup").Without("Events are being stored")
	admin.Submit("/backups/good.zip/restore").Expect(http.StatusOK)
	restoreAwait(t, in)
	metricsGet(t, in, "/healthz").Exactly(`{"ok":true}`)
	admin.Page("/status", "Events are being stored").Without("The database is damaged")
	channel.await("resolved after")
}

func TestDamageIsNoticedByWhoeverReadsIt(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Create("users", `{"email":"a@example.com","password":"a long password","passwordConfirm":"a long password"}`)
	upkeepExec(t, in, `PRAGMA wal_checkpoint(TRUNCATE)`)
	damageZero(t, in, "users")
	in.Post(`{"event_id":"a"}`) // a commit empties the readers' caches
	metricsGet(t, in, "/healthz").Exactly(`{"ok":true}`)

	in.API(http.MethodGet, "/collections/users/records", "").Expect(http.StatusBadRequest)
	in.Post(`{"event_id":"b"}`)
	metricsGet(t, in, "/healthz").Expect(http.StatusServiceUnavailable, "damaged")
	in.API(http.MethodPost, "/backups", `{}`).Expect(http.StatusBadRequest)

	in.Stop()
	damageZero(t, in, "_collections")
	commandExpect(t, nil, []string{"serve", "--http", "127.0.0.1:0", "--dir", in.Dir}, 1, "unzip the latest backup")
}

func TestEventsThatADamagedLogDropsAreReported(t *testing.T) {
	t.Parallel()
	channel := alertListen(t)
	in := harness.Start(t, channel.env)
	admin := in.Admin()
	// flipped kills the inbox, changes a byte of its log, and starts it again.
	flipped := func(find func(wal []byte) int) {
		in.Stop() // so that the log is too short to start over
		in.Resume()
		for i := range 4 {
			in.Post(fmt.Sprintf(`{"event_id":"flip-%d-%d"}`, in.PID(), i))
		}
		in.Kill()
		path := filepath.Join(in.Dir, "data.db-wal")
		wal, err := os.ReadFile(path)
		noError(t, err)
		wal[find(wal)] ^= 0xff
		noError(t, os.WriteFile(path, wal, 0o600))
		in.Resume()
	}
	flipped(func(wal []byte) int { return len(wal) - 1 }) // as a power cut tears the last commit
	admin.Page("/status").Without("whose events are gone")

	flipped(func(wal []byte) int { return bytes.Index(wal, fmt.Appendf(nil, "flip-%d-1", in.PID())) })
	admin.Page("/status", "whose events are gone", "write-ahead log was damaged", "none will retry")
	channel.await("Acknowledged events may have been lost.")

	in.Kill()
	in.Resume()
	in.ExpectInt(1, `SELECT count(*) FROM uptime WHERE ended_by = 'wal'`)
}

func TestCheckMakesNoDataFolder(t *testing.T) {
	t.Parallel()
	_, dir := commandExpect(t, nil, []string{"check"}, 1, "holds no data.db")
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("it left %v", files)
	}
}
