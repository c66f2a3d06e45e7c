package tests

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"onceover/tests/harness"
)

func TestANewInboxMakesTheDailyBackupThatItSleptThroughAndKeepsThree(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	admin.Page("/backups", "begins once an event has arrived").Without("No backups are scheduled")
	in.Post(`{"event_id":"a"}`)
	if admin.Page("/backups").Has("waiting for room") {
		t.Skip("this machine's disk is nearly full")
	}
	in.Stop()

	upkeepExec(t, in, `UPDATE uptime SET started_at = started_at - 2 * 86400000, seen_at = seen_at - 2 * 86400000`)
	old := func(days int) string {
		return filepath.Join(in.Dir, "backups", fmt.Sprintf("@auto_pb_backup_%d.zip", days))
	}
	noError(t, os.MkdirAll(filepath.Join(in.Dir, "backups"), 0o700))
	for days := 3; days <= 5; days++ {
		noError(t, os.WriteFile(old(days), nil, 0o600))
		noError(t, os.Chtimes(old(days), time.Time{}, time.Now().AddDate(0, 0, -days)))
	}
	in.Resume()
	harness.Eventually(t, "the oldest backup is deleted", func() bool {
		_, err := os.Stat(old(5))
		return err != nil
	})
	kept, _ := filepath.Glob(filepath.Join(in.Dir, "backups", "*.zip"))
	if len(kept) != 3 {
		t.Fatalf("kept %v", kept)
	}
	admin.Page("/status").Without("None yet", "failed", "is gone")
	admin.Page("/backups/"+filepath.Base(kept[2])+"/restore", "None so far")
}

func TestAnUpgradedInboxKeepsItsChoiceOfNoSchedule(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	loadDump(t, dir, readDump(t, "testdata/releases/2.sql"))
	harness.StartIn(t, dir).API(http.MethodGet, "/crons", "").Expect(http.StatusOK).Without("__pbAutoBackup__")
}
