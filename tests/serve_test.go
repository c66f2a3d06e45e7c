package tests

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"onceover/tests/harness"
)

// serveRefused runs a command that must fail, and checks what it says.
func serveRefused(t *testing.T, want string, env []string, args ...string) {
	t.Helper()
	out, err := harness.Command(env, args...).CombinedOutput()
	if err == nil || !strings.Contains(string(out), want) {
		t.Errorf("%v %v: got %v and %q, want a failure that says %q", env, args, err, out, want)
	}
}

func TestASecondServerOnOneFolderIsRefused(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	halfMade := filepath.Join(in.Dir, ".pb_temp_to_delete", "backup")
	if err := os.MkdirAll(halfMade, 0o700); err != nil {
		t.Fatal(err)
	}
	serveRefused(t, "already serving the data folder "+in.Dir, nil, "--dir", in.Dir+"/", "serve", "--http", "127.0.0.1:0")
	if _, err := os.Stat(halfMade); err != nil {
		t.Errorf("the refused server touched the first one's files: %v", err)
	}

	if out, err := harness.Command(nil, "superuser", "upsert", "second@example.com", "another long password", "--dir", in.Dir).CombinedOutput(); err != nil {
		t.Fatalf("superuser beside a server: %v: %s", err, out)
	}
	in.Token("_superusers", "second@example.com", "another long password")

	in.Kill()
	in.Resume()
	in.Post(`{"event_id":"after"}`).Exactly(answerNew)
}

func TestAFailedStartSaysWhyAndExitsWithAnError(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	serve := []string{"serve", "--http", taken.Addr().String(), "--dir", t.TempDir()}
	serveRefused(t, "address already in use", nil, serve...)
	for _, bad := range []string{"ONCEOVER_RETENTION_DAYS=30d", "ONCEOVER_RETENTION_DAYS=-1", "ONCEOVER_ALERT_URL=hooks.example.com/hush", "ONCEOVER_ALERT_URL=mailto:hush", "ONCEOVER_ALERT_FORMAT=hush", "PORT=http"} {
		name, _, _ := strings.Cut(bad, "=")
		serveRefused(t, name, []string{bad}, serve...)
	}
	serveRefused(t, "make the data folder", nil, "serve", "--dir", filepath.Join(os.DevNull, "data"))
}

func TestHelpAndVersionMakeNoDataFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for args, want := range map[string]string{"": "superuser", "--help": "serve", "serve -h": "--http", "--version": "onceover version "} {
		command := harness.Command(nil, strings.Fields(args)...)
		command.Dir = dir
		if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Errorf("onceover %s: got %v and %q, want %q", args, err, out, want)
		}
	}
	if made, _ := os.ReadDir(dir); len(made) > 0 {
		t.Errorf("made %v", made)
	}
}

// The stop has a deadline past which it exits with an error, so a clean exit is a timely one.
func TestAStopWaitsForNoStalledUploadAndNoHungModel(t *testing.T) {
	t.Parallel()
	in, peers := backupStart(t)
	for _, path := range []string{"/webhook", "/api/collections/users/auth-with-password"} {
		upload, err := net.Dial("tcp", in.Addr)
		if err != nil {
			t.Fatal(err)
		}
		defer upload.Close()
		fmt.Fprintf(upload, "POST %s HTTP/1.1\r\nHost: inbox\r\nContent-Type: application/json\r\nContent-Length: 100\r\n\r\n{", path)
	}
	in.Post(`{"event_id":"waiting"}`)
	harness.Eventually(t, "the model is called", func() bool { return peers.model.Calls("") > 0 })
	in.Stop()
	in.ExpectInt(1, `SELECT count(*) FROM events WHERE summary_state = 'pending'`)
}

func TestPocketBasesFailuresReachTheTerminal(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.API(http.MethodPatch, "/settings", `{"backups":{"cron":"0 0 1 1 *"}}`).Expect(http.StatusOK)
	blocked := filepath.Join(in.Dir, "backups")
	if err := os.WriteFile(blocked, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	in.API(http.MethodGet, "/no-such-route?token=hush", "").Expect(http.StatusNotFound)
	in.API(http.MethodDelete, "/backups/hush.zip?token=hush", "").Expect(http.StatusInternalServerError)
	in.API(http.MethodPost, "/crons/__pbAutoBackup__", "").Expect(http.StatusNoContent)

	for _, line := range []string{`level=ERROR msg="[Backup cron] Failed to initialize the backup filesystem"`, `route="DELETE /api/backups/{key}" status=500`} {
		harness.Eventually(t, "the terminal shows "+line, func() bool { return strings.Contains(in.Output(), line) })
	}
	if strings.Contains(in.Output(), "hush") {
		t.Error("a URL reached the terminal")
	}

	if err := os.Remove(blocked); err != nil {
		t.Fatal(err)
	}
	in.API(http.MethodPost, "/backups", `{}`).Expect(http.StatusNoContent)
}
