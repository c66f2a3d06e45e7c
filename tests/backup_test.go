package tests

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pocketbase/pocketbase/tools/archive"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/event/redact"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/hooks/store/storetest"
	"onceover/tests/harness"
)

const backupFound = `SELECT count(*) FROM search WHERE search MATCH ?`

// backupMake makes a backup and returns its path.
func backupMake(in *harness.Inbox, name string) string {
	in.API(http.MethodPost, "/backups", `{"name":"`+name+`"}`).Expect(http.StatusNoContent)
	return filepath.Join(in.Dir, "backups", name)
}

// backupPeers are a model and a destination that answer nothing until release.
type backupPeers struct {
	model    *summarytest.Server
	receiver *forwardtest.Receiver
}

func backupStart(t *testing.T, env ...string) (*harness.Inbox, backupPeers) {
	t.Helper()
	peers := backupPeers{summarytest.New(), forwardtest.New(t)}
	t.Cleanup(peers.model.Close)
	peers.model.Always(summarytest.Hang())
	peers.receiver.Answer(forwardtest.Hang)
	in := harness.Start(t, peers.model.Env(append(env, forwardtest.Allow)...)...)
	in.Create("destinations", fmt.Sprintf(`{"url":%q,"secret":%q,"source":%q}`, peers.receiver.URL, forwardtest.Secret, in.Text(`SELECT id FROM sources`)))
	return in, peers
}

// release lets both answer. The destination quotes what it was sent.
func (p backupPeers) release() {
	p.model.Script(summarytest.Echo)
	p.receiver.Answer(func(w http.ResponseWriter, _ *http.Request, got forwardtest.Request) { fmt.Fprint(w, got.Body) })
}

func TestABackupUnderLoadRestoresIntoANewFolder(t *testing.T) {
	t.Parallel()
	in, peers := backupStart(t)
	in.Post(`{"event_id":"kept","text":"a walrus ordered tea"}`)
	in.AwaitInt(1, backupFound, "walrus")

	var senders sync.WaitGroup
	for sender := range 4 {
		senders.Go(func() {
			for i := range 25 {
				if reply := harness.Do(nil, http.MethodPost, in.URL()+"/webhook", fmt.Sprintf(`{"event_id":"%d-%d"}`, sender, i)); reply.Body != answerNew {
					t.Errorf("during the backup: %d %s %v", reply.Status, reply.Body, reply.Err)
				}
			}
		})
	}
	path := backupMake(in, "busy.zip")
	senders.Wait()
	in.Kill()

	dir := t.TempDir()
	if err := archive.Extract(path, dir); err != nil {
		t.Fatal(err)
	}
	if files, _ := fs.Glob(os.DirFS(dir), "*"); strings.Join(files, " ") != "auxiliary.db data.db" {
		t.Errorf("the backup holds %v", files)
	}
	peers.release()
	restored := harness.StartIn(t, dir, in.Env...)
	restored.ExpectInt(1, backupFound, "walrus")
	restored.Post(`{"event_id":"kept"}`).Exactly(answerDuplicate)
	restored.AwaitInt(0, `SELECT count(*) FROM events WHERE summary NOT LIKE 'Model: %'`)
	restored.AwaitInt(restored.Int(`SELECT count(*) FROM events`), `SELECT count(*) FROM forwards WHERE state = 'delivered'`)
	restored.ExpectConsistent()
}

func TestErasedContentIsInNoLaterBackup(t *testing.T) {
	t.Parallel()
	in, peers := backupStart(t)
	peers.release()
	in.Post(`{"event_id":"other","text":"quokkaword"}`)
	in.Post(`{"event_id":"private","text":"zanzibarword","address":"` + strings.Repeat("xylophoneword ", 1000) + `"}`)
	in.Post(`{"event_id":"private","text":"yttriumword"}`)
	in.AwaitInt(2, `SELECT count(*) FROM events WHERE summary_state = 'done'`)
	in.AwaitInt(2, `SELECT count(*) FROM forwards WHERE state = 'delivered'`)
	in.API(http.MethodPatch, "/collections/events/records/"+in.RecordID("private"), `{"summary":"wolframword"}`).Expect(http.StatusOK)
	in.AwaitInt(1, backupFound, "wolframword")
	// The index stores a word without the letters that it shares with the one before.
	words := []string{"anzibarword", "ylophoneword", "ttriumword", "olframword"}
	before := backupBytes(t, backupMake(in, "before.zip"))
	seq := in.Int(`SELECT seq FROM events WHERE event_id = 'private'`)
	in.Stop()

	db := storetest.Open(t, in.Dir)
	if err := db.Erase(int64(seq), redact.WithoutItem); err != nil {
		t.Fatal(err)
	}
	db.Close()
	in.Resume()
	in.Post(`{"event_id":"private","text":"zanzibarword again"}`).Exactly(answerDuplicate)

	after := backupBytes(t, backupMake(in, "after.zip"))
	for _, word := range words {
		if was, is := bytes.Contains(before, []byte(word)), bytes.Contains(after, []byte(word)); !was || is {
			t.Errorf("%s: in the backup before %v, after %v", word, was, is)
		}
	}
	in.ExpectInt(1, backupFound, "quokkaword")
	in.ExpectConsistent()
}

// backupBytes returns the content of every file in a backup.
func backupBytes(t *testing.T, path string) (all []byte) {
	t.Helper()
	backup, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer backup.Close()
	for _, file := range backup.File {
		content, err := fs.ReadFile(backup, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, content...)
	}
	return all
}

func TestRetentionPrunesOldBodiesAndSparesPendingWork(t *testing.T) {
	t.Parallel()
	in, peers := backupStart(t)
	in.Post(`{"event_id":"old","text":"walrus"}`)
	in.Post(`{"event_id":"old","text":"another walrus"}`)
	in.Post(`{"event_id":"young","text":"walrus"}`)
	in.AwaitInt(2, backupFound, "walrus")
	in.Kill()
	upkeepExec(t, in, `UPDATE events SET created_at = '2020-01-01 00:00:00.000Z' WHERE event_id = 'old'`)

	keeping, pruning := in.Env, append(slices.Clone(in.Env), "ONCEOVER_RETENTION_DAYS= 30")
	in.Env = pruning
	in.Resume()
	in.Admin().Await("/status", "Past the limit: 1 event.")
	in.Kill()
	in.ExpectInt(0, `SELECT count(*) FROM events WHERE removed != ''`)

	// Retention is off here, since it could prune the event between its forward and its summary.
	peers.release()
	in.Env = keeping
	in.Resume()
	in.AwaitInt(2, `SELECT count(*) FROM events JOIN forwards USING (seq) WHERE summary = 'Model: walrus' AND state = 'delivered'`)
	in.Stop()
	in.Env = pruning
	in.Resume()
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE event_id = 'old' AND removed = 'pruned' AND summary = 'Model: walrus'`)
	in.ExpectInt(1, `SELECT (SELECT count(*) FROM bodies) + (SELECT count(*) FROM differing_bodies) + (SELECT count(*) FROM deliveries WHERE slot > 1)`)
	in.ExpectInt(1, backupFound, "walrus")
	in.Post(`{"event_id":"old"}`).Exactly(answerDuplicate)
	in.ExpectConsistent()
}

func upkeepExec(t *testing.T, in *harness.Inbox, query string) {
	t.Helper()
	if _, err := in.DB().Exec(query); err != nil {
		t.Fatal(err)
	}
}
