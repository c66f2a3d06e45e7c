package tests

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
)

const restorePassword = "restore-password-1"

// restorePerson makes an account, and returns its id and a session of it.
func restorePerson(in *harness.Inbox, collection, name, more string) (id string, session *harness.Session) {
	id = in.Create(collection, fmt.Sprintf(`{"email":"%s@example.com","password":%[2]q,"passwordConfirm":%[2]q%s}`, name, restorePassword, more))
	return id, in.SignIn(name+"@example.com", restorePassword)
}

func restoreStore(t *testing.T, in *harness.Inbox, name string, archive []byte) {
	t.Helper()
	noError(t, os.MkdirAll(filepath.Join(in.Dir, "backups"), 0o700))
	noError(t, os.WriteFile(filepath.Join(in.Dir, "backups", name), archive, 0o600))
}

// restoreFacts returns the text of the page before a restore.
func restoreFacts(admin *harness.Session, path string) harness.Reply {
	page := admin.Page(path)
	page.Body = strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page.Body, " ")), " ")
	return page
}

func TestNoChainOfRestoresLetsAnyoneBackIn(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	backupMake(in, "first.zip")

	shop := in.Create("sources", `{"slug":"shop","preset":"generic"}`)
	removedID, removed := restorePerson(in, "users", "removed", "")
	bossID, boss := restorePerson(in, "_superusers", "boss", "")
	narrowedID, narrowed := restorePerson(in, "users", "narrowed", `,"role":"support"`)
	outID, out := restorePerson(in, "users", "out", "")
	changedID, changed := restorePerson(in, "users", "changed", "")
	signedOut := in.Admin()
	withdrawn := found(t, admin.Submit("/viewers", "email", "withdrawn@example.com", "role", "admin"), `(/invitations/\w+)`)
	used, replaced := invitationPath(t, admin, "used@example.com"), invitationPath(t, admin, "twice@example.com")
	token := in.NewToken("reader", "read")
	upkeepExec(t, in, `UPDATE provider_rules SET domains = '["example.com"]'`)
	in.Post(`{"event_id":"a","text":"outside the shop"}`)
	backupMake(in, "second.zip")

	admin.Submit("/viewers/" + removedID + "/remove")
	in.API(http.MethodDelete, "/collections/_superusers/records/"+bossID, "").Expect(http.StatusNoContent)
	admin.Submit("/viewers/"+narrowedID, "role", "viewer", "sees", "some", "sources", shop).Expect(http.StatusOK, "is saved")
	admin.Submit("/viewers/" + outID + "/sign-out")
	in.API(http.MethodPatch, "/collections/users/records/"+changedID, `{"password":"restore-password-2","passwordConfirm":"restore-password-2"}`).Expect(http.StatusOK)
	signedOut.Submit("/logout")
	admin.Submit("/viewers/withdraw", "email", "withdrawn@example.com")
	newcomer := in.Guest()
	newcomer.Submit(used, "password", restorePassword).Expect(http.StatusOK, "Signed in as")
	latest := invitationPath(t, admin, "twice@example.com")
	admin.Submit("/tokens/" + in.Text(`SELECT id FROM tokens`) + "/revoke")
	upkeepExec(t, in, `UPDATE provider_rules SET domains = '[]'`)

	expectOut := func() {
		t.Helper()
		for _, session := range []*harness.Session{removed, boss, out, changed} {
			session.Get("/").Without("Sign out")
		}
		in.ExpectInt(0, `SELECT (SELECT count(*) FROM users WHERE id = ?) + (SELECT count(*) FROM _superusers WHERE id = ?)`, removedID, bossID)
		narrowed.Page("/", "Sign out").Without("outside the shop")
		in.ExpectInt(1, `SELECT count(*) FROM users WHERE id = ? AND role = 'viewer'`, narrowedID)
		for _, link := range []string{withdrawn, used, replaced} {
			in.Guest().Get(link).Expect(http.StatusGone)
		}
		in.Guest().Page(latest)
		newcomer.Page("/", "Sign out")
		in.Stream(token, "").Expect(http.StatusUnauthorized)
		in.ExpectInt(1, `SELECT count(*) FROM ended_sessions`)
		in.ExpectInt(3, `SELECT count(*) FROM barred_addresses`)
		in.ExpectInt(1, `SELECT domains = '[]' FROM provider_rules`)
	}
	restoreFacts(admin, "/backups/second.zip/restore").Expect(http.StatusOK, "Stays removed 2 accounts")

	// The first backup knows none of these people, and must still pass on what became of them.
	admin.Submit("/backups/first.zip/restore")
	restoreAwait(t, in)
	expectOut()
	in.API(http.MethodPost, "/backups/second.zip/restore", "").Expect(http.StatusNoContent)
	restoreAwait(t, in)
	expectOut()
	in.SignIn("changed@example.com", "restore-password-2")

	// The replaced databases still have this person, who is removed while the restore is under way.
	admin.Submit(found(t, admin.Page("/backups"), `(/backups/replaced/[^/]+)`) + "/restore")
	admin.Submit("/viewers/"+narrowedID+"/remove").Expect(http.StatusOK, "access has ended")
	restoreAwait(t, in)
	narrowed.Get("/").Without("Sign out")
}

func TestNoChainOfRestoresBringsBackWhatWasErased(t *testing.T) {
	t.Parallel()
	receiver := forwardtest.New(t)
	receiver.Answer(func(w http.ResponseWriter, _ *http.Request, got forwardtest.Request) { fmt.Fprint(w, got.Body) })
	in := harness.Start(t, forwardtest.Allow)
	admin := in.Admin()
	in.Create("destinations", fmt.Sprintf(`{"url":%q,"secret":%q,"source":%q}`, receiver.URL, forwardtest.Secret, in.Text(`SELECT id FROM sources`)))
	shop := in.Create("sources", `{"slug":"shop","name":"The shop","preset":"generic","secret":"restore-secret"}`)
	backupMake(in, "first.zip")

	for _, id := range []string{"erased", "deleted", "kept"} {
		in.Post(`{"event_id":"` + id + `","text":"zanzibar` + id + `word"}`)
		admin.Submit("/events/"+in.RecordID(id)+"/notes", "note", "zanzibar"+id+"word").Expect(http.StatusOK)
	}
	const late = `{"event_id":"late","text":"zanzibarheldword"}`
	in.Send("/webhook/shop", late).Expect(http.StatusUnauthorized)
	in.AwaitInt(1, `SELECT count(*) FROM held_requests`)
	in.AwaitInt(3, `SELECT count(*) FROM forwards WHERE state = 'delivered'`)
	in.AwaitIndex()
	backupMake(in, "second.zip")

	// This one is in the backup only as a held request.
	in.Send("/webhook/shop?token=restore-secret", late).Exactly(answerNew)
	for _, id := range []string{"erased", "late"} {
		admin.Submit("/events/"+in.RecordID(id)+"/erase").Expect(http.StatusOK, "The content is erased")
	}
	in.API(http.MethodDelete, "/collections/events/records/"+in.RecordID("deleted"), "").Expect(http.StatusNoContent)
	in.Send("/webhook/shop?token=restore-secret", `{"event_id":"lost"}`).Exactly(answerNew)
	in.Post(`{"event_id":"lost"}`)

	restoreFacts(admin, "/backups/second.zip/restore").Expect(http.StatusOK,
		"3 events will be lost", "2 from The shop 1 from ", "2 erased or deleted events").Without("no admin", "another inbox")
	in.ExpectInt(5, `SELECT count(*) FROM events`) // the dry run has changed nothing

	for _, name := range []string{"first.zip", "second.zip"} {
		admin.Submit("/backups/" + name + "/restore")
		restoreAwait(t, in)
	}
	in.ExpectInt(2, `SELECT count(*) FROM events`)
	in.ExpectInt(0, `SELECT count(*) FROM held_requests WHERE source = ?`, shop)
	in.ExpectInt(1, `SELECT count(*) FROM bodies`)
	in.Post(`{"event_id":"erased"}`).Exactly(answerDuplicate)
	admin.Page("/events/"+in.RecordID("kept"), "zanzibarkeptword")
	in.AwaitInt(1, `SELECT asked = scrubbed FROM search_purge`)
	in.ExpectConsistent()
	in.Stop()
	file, err := os.ReadFile(filepath.Join(in.Dir, "data.db"))
	noError(t, err)
	for word, want := range map[string]bool{"erasedword": false, "deletedword": false, "keptword": true} {
		if bytes.Contains(file, []byte(word)) != want {
			t.Errorf("%s is in the file: %v", word, !want)
		}
	}
}

// release2Backup is a backup of release 2's data after a script has run on it.
func release2Backup(t *testing.T, script string) []byte {
	t.Helper()
	return restoreZip(t, "data.db", restoreEdited(t, nil, readDump(t, "testdata/releases/2.sql")+script))
}

// The dump's last moment is so close to its first that its people need a little more up-time.
const release2Later = `UPDATE uptime SET seen_at = seen_at + 60000 WHERE id = 2;
	UPDATE invitations SET expires_at = (SELECT seen_at FROM uptime WHERE id = 1) + 7 * 86400000;`

func TestRemovalsThatRelease2MadeOutliveARestore(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	present := restoreEdited(t, restoreEdited(t, nil, readDump(t, "testdata/releases/2.sql")), release2Later+`
		DELETE FROM users; DELETE FROM invitations;
		INSERT INTO audit SELECT 'f', 1, '', 'API', '', 'erase', 'Deleted the event', id || ' from shop', '', '' FROM events WHERE event_id = 'placed';
		DELETE FROM events WHERE event_id = 'placed';
		UPDATE events SET removed = 'erased' WHERE event_id = 'declined';`)
	noError(t, os.WriteFile(filepath.Join(dir, "data.db"), present, 0o600))
	in := harness.StartIn(t, dir)
	restoreStore(t, in, "old.zip", release2Backup(t, release2Later))
	in.Admin().Submit("/backups/old.zip/restore")
	restoreAwait(t, in)
	in.ExpectInt(0, `SELECT (SELECT count(*) FROM users) + (SELECT count(*) FROM invitations)`)
	in.ExpectInt(0, `SELECT count(*) FROM events JOIN bodies USING (seq) WHERE event_id IN ('placed', 'declined')`)
	in.ExpectInt(0, `SELECT count(*) FROM notes`)
	in.Admin().Page("/status", "old.zip was restored")
	in.ExpectConsistent()
}

func TestABackupsPeopleSurviveItsRestoreOntoANewInbox(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	restorePerson(in, "_superusers", "rescuer", "")
	admin := in.Admin()
	const made = `UPDATE uptime SET seen_at = 1798698600000 WHERE id = 2;`
	restoreStore(t, in, "old.zip", release2Backup(t, made))
	restoreStore(t, in, "bare.zip", release2Backup(t, `DELETE FROM _superusers;`))
	restoreStore(t, in, "broken.zip", restoreZip(t, "data.db", nil))

	restoreFacts(admin, "/backups/bare.zip/restore").Expect(http.StatusOK, "has no admin")
	admin.Page("/backups/broken.zip/restore", "cannot be restored", "Its database is empty").Without(">Restore</button>")
	admin.Page("/backups/old.zip/restore", time.UnixMilli(1798698600000).UTC().Format("2006-01-02T15:04:05"), "from another inbox").Without("no admin")

	// The second time, the two are one inbox.
	for range 2 {
		in.Admin().Submit("/backups/old.zip/restore")
		restoreAwait(t, in)
		in.Admin().Page("/viewers", "support@example.com", "invited@example.com", "rescuer@example.com")
		in.ExpectInt(2, `SELECT count(*) FROM _superusers`)
		in.ExpectInt(1, `SELECT count(*) FROM tokens WHERE revoked_at = 0`)
	}
}
