package tests

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"onceover/tests/harness"
)

// faultLimitFiles makes the process's writes fail past a file size, as on a full disk.
func faultLimitFiles(t *testing.T, in *harness.Inbox, bytes uint64) {
	t.Helper()
	if err := unix.Prlimit(in.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
		t.Fatal(err)
	}
}

func faultAwaitHealth(t *testing.T, in *harness.Inbox, status int) {
	t.Helper()
	harness.Eventually(t, fmt.Sprint("/healthz answers ", status), func() bool {
		return harness.Do(nil, http.MethodGet, in.URL()+"/healthz", "").Status == status
	})
}

func TestAFullDiskIsAnswered503AndRecoveryNeedsNoRestart(t *testing.T) {
	t.Parallel()
	in, ledger := harness.Start(t), &faultLedger{ids: map[string]*faultEntry{}}
	rounds := harness.Soak(2, 20)
	for round := range rounds {
		stop := ledger.send(t, in)
		ledger.awaitMore(t, &ledger.acknowledged, 50)
		// The log of writes is reused from its start, and meets this in the middle of some commit.
		faultLimitFiles(t, in, uint64(1<<20+round*100_000))
		ledger.awaitMore(t, &ledger.unavailable, 50)
		stop()

		faultLimitFiles(t, in, 0)
		for _, id := range []string{"e1", "new"} { // not even a duplicate is acknowledged uncounted
			in.Send("/webhook", `{"event_id":"`+id+`"}`).Expect(http.StatusServiceUnavailable, `"ok":false`, "could not be stored")
		}
		faultAwaitHealth(t, in, http.StatusServiceUnavailable)

		faultLimitFiles(t, in, unix.RLIM_INFINITY)
		faultAwaitHealth(t, in, http.StatusOK) // with no sender's help
		in.AwaitInt(1, `SELECT count(*) > ? AND max(id) < (SELECT max(id) FROM uptime) FROM uptime WHERE ended_by = 'storage'`, round)
	}
	in.Post(`{"event_id":"new"}`).Exactly(answerNew)
	in.AwaitInt(int(ledger.unavailable.Load())+2*rounds, `SELECT sum(refusals) FROM source_totals`)
	in.Kill()
	in.Resume()
	ledger.check(t, in)
}

func TestNothingIsAcknowledgedIntoFilesThatAreGone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		take func(t *testing.T, in *harness.Inbox, database string) error
		kept bool // whether a restart still has the earlier event
	}{
		"the folder removed": {take: func(_ *testing.T, in *harness.Inbox, _ string) error { return os.RemoveAll(in.Dir) }},
		"the file deleted":   {take: func(_ *testing.T, _ *harness.Inbox, database string) error { return os.Remove(database) }},
		"its log deleted":    {kept: true, take: func(_ *testing.T, _ *harness.Inbox, database string) error { return os.Remove(database + "-wal") }},
		"another in its place": {take: func(t *testing.T, in *harness.Inbox, database string) error {
			_, other := restoreFiles(t, filepath.Join(in.Dir, "backups", "empty.zip"))
			return errors.Join(os.WriteFile(database+".new", other, 0o600), os.Rename(database+".new", database))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			channel := alertListen(t)
			in := harness.Start(t, channel.env)
			backupMake(in, "empty.zip")
			in.Post(`{"event_id":"walrusword"}`)
			noError(t, c.take(t, in, filepath.Join(in.Dir, "data.db")))
			if !c.kept { // that case shows that it is noticed with no traffic
				in.Send("/webhook", `{"event_id":"after"}`).Expect(http.StatusServiceUnavailable)
			}
			faultAwaitHealth(t, in, http.StatusServiceUnavailable)
			channel.await("deleted, moved or replaced")
			in.Send("/webhook", `{"event_id":"after"}`).Expect(http.StatusServiceUnavailable)
			metricsGet(t, in, "/healthz").Expect(http.StatusServiceUnavailable, "deleted, moved or replaced")
			// No new connection is opened to files that are gone, so the token is checked only once an old one is free.
			harness.Eventually(t, "a backup is made", func() bool {
				return in.API(http.MethodPost, "/backups", `{"name":"rescue.zip"}`).Status == http.StatusNoContent
			})
			if _, rescued := restoreFiles(t, filepath.Join(in.Dir, "backups", "rescue.zip")); !bytes.Contains(rescued, []byte("walrusword")) {
				t.Error("the backup lacks the event")
			}

			in.Kill()
			in.Resume()
			in.Post(`{"event_id":"walrusword"}`).Exactly(map[bool]string{true: answerDuplicate, false: answerNew}[c.kept])
			in.ExpectConsistent()
		})
	}
}

func TestARemovedFolderIsRescuedByABackupAndItsRestore(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`{"event_id":"a"}`)
	admin := in.Admin()
	noError(t, os.RemoveAll(in.Dir))
	admin.Await("/status", "make and download a backup")
	backupMake(in, "rescue.zip")
	admin.Submit("/backups/rescue.zip/restore").Expect(http.StatusOK)
	restoreAwait(t, in)
	in.Post(`{"event_id":"a"}`).Exactly(answerDuplicate)
}

func TestADatabaseThatIsMovedBackWorksAgain(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`{"event_id":"a"}`)
	noError(t, os.Rename(in.Dir, in.Dir+".away"))
	in.Send("/webhook", `{"event_id":"a"}`).Expect(http.StatusServiceUnavailable)
	harness.Eventually(t, "the outage is noticed", func() bool { return strings.Contains(in.Output(), "events cannot be stored") })
	noError(t, os.Rename(in.Dir+".away", in.Dir))
	faultAwaitHealth(t, in, http.StatusOK)
	in.Post(`{"event_id":"a"}`).Exactly(answerDuplicate)
	in.Admin().Await("/status", "its database was moved away").Without("Senders are getting 503", "Senders get 503")
}

// A line of strace -f -y: the thread, then a call with its file, or the end of an earlier call.
var faultTraceLine = regexp.MustCompile(`^(\d+) +(?:(\w+)\(\d+<([^>]*)>|<\.\.\. \w+ resumed>)`)

// A kill leaves the kernel's cache intact, so only a trace shows that a power cut would lose nothing.
func TestTheSyncPrecedesTheAnswer(t *testing.T) {
	t.Parallel()
	if out, err := exec.Command("strace", "true").CombinedOutput(); err != nil {
		t.Skipf("strace cannot run here: %v %s", err, out)
	}
	trace := filepath.Join(t.TempDir(), "trace")
	serve := harness.Command(nil, "serve", "--http", "127.0.0.1:0", "--dir", t.TempDir())
	// With -D the inbox itself is the child, and its tracer ends with it.
	traced := exec.Command("strace", append([]string{"-D", "-f", "-y", "-s", "5000", "-o", trace, "-e", "trace=pwrite64,write,fsync,fdatasync"}, serve.Args...)...)
	traced.Env = serve.Env
	inbox := harness.Launch(t, traced)
	const events = 10
	for i := range events {
		harness.Must(t, harness.Do(nil, http.MethodPost, "http://"+inbox.Addr+"/webhook", fmt.Sprintf(`{"event_id":"traced-%d"}`, i))).Exactly(answerNew)
	}
	inbox.Stop()
	text, err := os.ReadFile(trace)
	if err != nil {
		t.Fatal(err)
	}

	answers, written, synced := 0, false, false
	syncing := map[string]bool{} // threads inside a sync of the log that began after the write
	for line := range strings.Lines(string(text)) {
		match := faultTraceLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		thread, call, onLog := match[1], match[2], strings.HasSuffix(match[3], "data.db-wal")
		switch {
		case call == "pwrite64" && onLog && strings.Contains(line, fmt.Sprint("traced-", answers)):
			written = true
		case call == "write" && strings.Contains(line, "HTTP/1.1 200"):
			if !synced {
				t.Fatalf("answer %d went out with its event written: %v, but not synced", answers, written)
			}
			answers, written, synced = answers+1, false, false
			clear(syncing)
		case call != "":
			syncing[thread] = strings.HasSuffix(call, "sync") && onLog && written
		}
		if syncing[thread] && strings.HasSuffix(line, "= 0\n") {
			synced = true
		}
	}
	if answers != events {
		t.Errorf("the trace has %d answers", answers)
	}
}
