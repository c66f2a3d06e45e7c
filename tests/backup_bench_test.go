package tests

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
	"onceover/tests/harness"
)

// BenchmarkBackupStall measures how long senders wait while a backup runs. It
// fills a folder to ONCEOVER_TEST_BACKUP_MB (300 by default), or uses the one at
// ONCEOVER_TEST_BACKUP_DIR, to which it adds events and an admin: give it a copy.
func BenchmarkBackupStall(b *testing.B) {
	dir := os.Getenv("ONCEOVER_TEST_BACKUP_DIR")
	if dir == "" {
		megabytes, err := strconv.Atoi(cmp.Or(os.Getenv("ONCEOVER_TEST_BACKUP_MB"), "300"))
		if err != nil {
			b.Fatal(err)
		}
		dir = backupFill(b, int64(megabytes)*1e6)
	}
	if out, err := harness.Command(nil, "superuser", "upsert", harness.AdminEmail, harness.AdminPassword, "--dir", dir).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	in := harness.StartIn(b, dir)
	b.ReportMetric(backupFileMB(dir, "data.db"), "data-MB")
	before := backupUnderLoad(b, in, func() { time.Sleep(5 * time.Second) })

	var during []time.Duration
	for b.Loop() {
		during = append(during, backupUnderLoad(b, in, func() {
			started := time.Now()
			request := `{"name":"stall.zip"}`
			token := in.Token("_superusers", harness.AdminEmail, harness.AdminPassword)
			harness.Must(b, harness.Do(http.DefaultClient, http.MethodPost, in.URL()+"/api/backups", request,
				"Content-Type", "application/json", "Authorization", token)).Expect(http.StatusNoContent)
			b.ReportMetric(time.Since(started).Seconds(), "backup-s")
			time.Sleep(time.Second) // a stall may follow the backup
		})...)
		in.API(http.MethodDelete, "/backups/stall.zip", "").Expect(http.StatusNoContent)
	}
	slices.Sort(during)
	b.ReportMetric(float64(len(during))/b.Elapsed().Seconds(), "answers/s")
	b.ReportMetric(float64(during[len(during)*99/100].Milliseconds()), "p99-ms")
	b.ReportMetric(float64(slices.Max(during).Milliseconds()), "slowest-ms")
	b.ReportMetric(float64(slices.Max(before).Milliseconds()), "slowest-before-ms")
}

// backupUnderLoad runs work while 16 senders post as fast as they are answered,
// and returns how long each answer took.
func backupUnderLoad(b *testing.B, in *harness.Inbox, work func()) (took []time.Duration) {
	var done atomic.Bool
	var senders sync.WaitGroup
	var mu sync.Mutex
	defer senders.Wait()
	defer done.Store(true)
	for range 16 {
		senders.Go(func() {
			for !done.Load() {
				body, started := backupBody(rand.Text()), time.Now()
				if reply := harness.Do(nil, http.MethodPost, in.URL()+"/webhook", body); reply.Status != http.StatusOK {
					b.Errorf("got %d %s %v", reply.Status, reply.Body, reply.Err)
					return
				}
				mu.Lock()
				took = append(took, time.Since(started))
				mu.Unlock()
			}
		})
	}
	work()
	done.Store(true)
	senders.Wait()
	return took
}

// backupBody is about 1 KB.
func backupBody(id string) string {
	return fmt.Sprintf(`{"event_id":%q,"customer":%q,"note":%q}`, id, rand.Text(), strings.Repeat("a parcel left the warehouse ", 32))
}

func backupFill(b *testing.B, size int64) string {
	dir := b.TempDir()
	db := storetest.Open(b, dir)
	defer db.Close()
	for backupFileMB(dir, "data.db")*1e6 < float64(size) {
		arrival := db.Arrival()
		for range 10_000 {
			id := rand.Text()
			arrival.Events = append(arrival.Events, inbound.Event{ID: id, Summary: "Event " + id, Body: []byte(backupBody(id))})
		}
		if receipts, _ := db.Accept([]*store.Packed{store.Pack(arrival)}, false); receipts[0].Err != nil {
			b.Fatal(receipts[0].Err)
		}
	}
	if _, err := db.App.DB().NewQuery(`UPDATE cursors SET seq = (SELECT seq FROM log_end) WHERE name = 'search'`).Execute(); err != nil { // as if indexed long ago
		b.Fatal(err)
	}
	return dir
}

func backupFileMB(dir, name string) float64 {
	info, err := os.Stat(filepath.Join(dir, name))
	if err != nil {
		return 0
	}
	return float64(info.Size()) / 1e6
}
