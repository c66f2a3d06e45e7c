package tests

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"onceover/tests/harness"
	"onceover/tests/suite"
)

// faultLedger is what senders know: how often they sent each id, and what they were told.
type faultLedger struct {
	next atomic.Int64
	mu   sync.Mutex
	ids  map[string]*faultEntry

	acknowledged, unavailable atomic.Int64
}

type faultEntry struct {
	sent, acknowledged, calledNew int
	events                        int // that the request holds: the id, and id/1, id/2…
}

// send posts from 16 senders at once, each id three times in a row so that its
// copies race, until stop is called or the process is gone. Every tenth is a batch.
func (l *faultLedger) send(t *testing.T, in *harness.Inbox) (stop func()) {
	url := in.URL() + "/webhook"
	var stopped atomic.Bool
	var senders sync.WaitGroup
	for range 16 {
		senders.Go(func() {
			for !stopped.Load() {
				n := l.next.Add(1) / 3
				id := fmt.Sprint("e", n)
				body, events := fmt.Sprintf(`{"event_id":%q,"note":%q}`, id, strings.Repeat("lorem ", 150)), 1
				if n%10 == 0 {
					body, events = fmt.Sprintf(`[%s,{"event_id":"%s/1"},{"event_id":"%[2]s/2"}]`, body, id), 3
				}
				reply := harness.Do(nil, http.MethodPost, url, body)
				l.record(t, id, events, reply)
				if reply.Err != nil {
					return
				}
			}
		})
	}
	stop = func() {
		stopped.Store(true)
		senders.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func (l *faultLedger) record(t *testing.T, id string, events int, reply harness.Reply) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ids[id] == nil {
		l.ids[id] = &faultEntry{events: events}
	}
	entry := l.ids[id]
	entry.sent++
	switch {
	case reply.Status == http.StatusOK:
		entry.acknowledged++
		l.acknowledged.Add(1)
		if reply.Body == answerNew || reply.Has(`"accepted":3`) {
			entry.calledNew++
		}
	case reply.Status == http.StatusServiceUnavailable && reply.Header.Get("Retry-After") != "":
		l.unavailable.Add(1)
	case reply.Err == nil:
		t.Errorf("got %d %s", reply.Status, reply.Body)
	}
}

func (l *faultLedger) awaitMore(t *testing.T, counter *atomic.Int64, n int64) {
	t.Helper()
	n += counter.Load()
	harness.Eventually(t, "more answers have come", func() bool { return counter.Load() >= n })
}

// check compares the database with what the senders were told.
func (l *faultLedger) check(t *testing.T, in *harness.Inbox) {
	t.Helper()
	in.ExpectConsistent()
	in.ExpectInt(0, `SELECT count(*) - count(DISTINCT event_id) FROM events`)
	rows, err := in.DB().Query(`SELECT event_id, duplicate_count + 1 FROM events`)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	deliveries := map[string]int{}
	for rows.Next() {
		var id string
		var n int
		if err := rows.Scan(&id, &n); err != nil {
			t.Fatal(err)
		}
		deliveries[id] = n
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	for id, entry := range l.ids {
		n := deliveries[id]
		if n < entry.acknowledged || n > entry.sent || entry.calledNew > 1 {
			t.Fatalf("%s has %d deliveries; its senders saw %+v", id, n, *entry)
		}
		for i := 1; i < entry.events; i++ {
			if deliveries[fmt.Sprint(id, "/", i)] != n {
				t.Fatalf("the batch %s is stored in part", id)
			}
		}
	}
	t.Logf("%d answers of 200 and %d of 503, for %d events", l.acknowledged.Load(), l.unavailable.Load(), len(deliveries))
}

// faultRounds ends a loaded inbox at random moments, and starts it again.
func faultRounds(t *testing.T, rounds int, end func(*harness.Process)) *harness.Inbox {
	in, ledger := harness.Start(t), &faultLedger{ids: map[string]*faultEntry{}}
	random := rand.New(rand.NewPCG(suite.Seed(), 2))
	for range rounds {
		stop := ledger.send(t, in)
		ledger.awaitMore(t, &ledger.acknowledged, 1)
		time.Sleep(time.Duration(random.Int64N(int64(300 * time.Millisecond)))) // the random moment
		end(in.Process)
		stop()
		in.Resume()
	}
	ledger.check(t, in)
	return in
}

func TestKillsUnderLoadLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	kills := harness.Soak(5, 100)
	in := faultRounds(t, kills, (*harness.Process).Kill)
	in.ExpectInt(kills+1, `SELECT count(*) FROM uptime WHERE ended_by = ''`)
	in.AwaitIndex()
	in.ExpectInt(0, `SELECT (SELECT count(*) FROM events) - (SELECT count(*) FROM search WHERE search MATCH 'lorem OR 1 OR 2')`)
}

func TestAStopUnderLoadLosesNothing(t *testing.T) {
	t.Parallel()
	stops := harness.Soak(2, 20)
	in := faultRounds(t, stops, (*harness.Process).Stop)
	in.ExpectInt(stops, `SELECT count(*) FROM uptime WHERE ended_by = 'stop'`)
}

// faultFlood calls send n times from so many senders, and fails unless it always reports true.
func faultFlood(t *testing.T, senders, n int, send func(i int) (harness.Reply, bool)) {
	var next atomic.Int64
	var sending sync.WaitGroup
	for range senders {
		sending.Go(func() {
			for i := int(next.Add(1)); i <= n && !t.Failed(); i = int(next.Add(1)) {
				if reply, ok := send(i); !ok {
					t.Errorf("request %d got %d %s %v", i, reply.Status, reply.Body, reply.Err)
				}
			}
		})
	}
	sending.Wait()
}

// faultDiskUse stops the inbox, which empties its write-ahead logs, and measures its folder.
func faultDiskUse(t *testing.T, in *harness.Inbox) (bytes int64) {
	t.Helper()
	in.Stop()
	files, _ := filepath.Glob(filepath.Join(in.Dir, "*.db*"))
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			t.Fatal(err)
		}
		bytes += info.Size()
	}
	in.Resume()
	return bytes
}

func faultExpectMemory(t *testing.T, in *harness.Inbox, megabytes int64) {
	t.Helper()
	if runtime.GOOS != "linux" || harness.WithRaceDetector() {
		return
	}
	peak, err := harness.PeakMemory(in.PID())
	t.Logf("peak memory: %d MB", peak/1e6)
	if err != nil || peak > megabytes*1e6 {
		t.Errorf("the limit is %d MB: %v", megabytes, err)
	}
}

func TestAStormOfDuplicatesIsCountedExactlyAndTakesNoDisk(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Post(`{"event_id":"storm"}`).Exactly(answerNew)
	before := faultDiskUse(t, in)

	duplicates := harness.Soak(5000, 1_000_000)
	faultFlood(t, 64, duplicates, func(i int) (harness.Reply, bool) {
		reply := harness.Do(nil, http.MethodPost, in.URL()+"/webhook", fmt.Sprintf(`{"event_id":"storm","try":"%01000d"}`, i))
		return reply, reply.Body == answerDuplicate
	})
	faultExpectMemory(t, in, 200)
	in.ExpectInt(duplicates, `SELECT duplicate_count FROM events`)
	in.ExpectInt(duplicates, `SELECT sum(duplicates) FROM hourly_totals`)
	in.ExpectConsistent()
	if grown := faultDiskUse(t, in) - before; grown > 64<<10 {
		t.Errorf("the folder grew by %d bytes", grown)
	}
}

func TestAFloodOfStrangersIsCountedAndHonestSendersAreAnswered(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Create("sources", `{"slug":"code","preset":"github","secret":"the right one"}`)
	before, logged := faultDiskUse(t, in), len(in.Output())

	requests := harness.Soak(5000, 500_000)
	honest, filler := 50, strings.Repeat("x", 2000)
	faultFlood(t, 64, requests, func(i int) (harness.Reply, bool) {
		path, body, want := "/webhook/code", filler, http.StatusUnauthorized
		if i%(requests/honest) == 0 {
			path, body, want = "/webhook", fmt.Sprintf(`{"event_id":%d}`, i), http.StatusOK
		} else if i%2 == 0 {
			path, want = fmt.Sprint("/webhook/", i, filler), http.StatusNotFound
		}
		reply := harness.Do(nil, http.MethodPost, in.URL()+path, body, "X-GitHub-Delivery", fmt.Sprint(i), "X-Hub-Signature-256", fmt.Sprintf("sha256=%064x", i))
		return reply, reply.Status == want
	})
	faultExpectMemory(t, in, 200)
	if grown := len(in.Output()) - logged; grown > 4<<10 {
		t.Errorf("the log grew by %d bytes", grown)
	}
	if grown := faultDiskUse(t, in) - before; grown > 1<<20 {
		t.Errorf("the folder grew by %d bytes", grown)
	}
	in.ExpectInt(1000, `SELECT count(*) FROM held_requests`)
	in.ExpectInt(honest, `SELECT count(*) FROM events`)
	in.ExpectInt(requests-honest, `SELECT sum(refusals) FROM source_totals`)
	in.ExpectInt(40, `SELECT count(*) FROM refusals`)
}

func TestStalledUploadsStarveNobody(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	// Each announces the largest body. Many send enough of it to use up all the room.
	var stalled []net.Conn
	for i := range harness.Soak(200, 900) {
		sent := 100
		if i < 8 {
			sent = 9 << 20
		} else if i < 180 {
			sent = 200 << 10
		}
		stalled = append(stalled, rawPost(t, in, fmt.Sprintf("Content-Length: %d\r\n\r\n%s", 25<<20, strings.Repeat(" ", sent))))
	}
	large := `{"event_id":"large","note":"` + strings.Repeat("x", 20<<20) + `"}`
	harness.Eventually(t, "the room is used up", func() bool { return in.Send("/webhook", "unreadable"+large).Has("Too many large requests") })
	in.Post(`{"event_id":"small"}`).Exactly(answerNew)
	faultExpectMemory(t, in, 512)

	if harness.Soak(0, 1) == 1 { // this takes the 30 seconds that a stall is allowed
		if status, body := readAnswer(t, stalled[len(stalled)-1]); status != http.StatusRequestTimeout {
			t.Errorf("a stalled upload got %d %s", status, body)
		}
	} else {
		for _, conn := range stalled {
			conn.Close()
		}
	}
	harness.Eventually(t, "the room is given back", func() bool { return in.Send("/webhook", large).Body == answerNew })
	in.ExpectInt(2, `SELECT count(*) FROM events`)
}

func TestSendersThatHangUpLeaveWholeEventsOrNothing(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	senders := harness.Soak(100, 5000)
	for i := range senders {
		// The cut one is valid JSON as far as it goes.
		for id, missing := range map[string]int{"whole": 0, "cut": 1} {
			body := fmt.Sprintf(`{"event_id":"%s-%d"}`, id, i)
			rawPost(t, in, fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body)+missing, body)).Close()
		}
	}
	in.AwaitInt(senders, `SELECT count(*) FROM events`)
	in.AwaitInt(senders, `SELECT sum(refusals) FROM source_totals`)
	in.Post(`{"event_id":"whole-0"}`).Exactly(answerDuplicate)
	in.Post(`{"event_id":"cut-0"}`).Exactly(answerNew)
	in.ExpectConsistent()
	faultExpectMemory(t, in, 200)
}

func TestASenderThatWritesItsWholeBodyFirstStillReadsItsRefusal(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	conn := rawPost(t, in, fmt.Sprintf("Content-Length: %d\r\n\r\n", 30<<20))
	if _, err := io.WriteString(conn, strings.Repeat(" ", 30<<20)); err != nil {
		t.Fatal(err)
	}
	if status, body := readAnswer(t, conn); status != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d %s", status, body)
	}
}

func TestFortyLargeBodiesAtOnceStayWithinMemory(t *testing.T) {
	t.Parallel()
	note := strings.Repeat("lorem ipsum ", 20<<20/12)
	var batch strings.Builder
	for i := 1; i < 10_000; i++ {
		fmt.Fprintf(&batch, `,{"event_id":%d,"note":"%s"}`, i, strings.Repeat(".", 2580))
	}
	// Each body is a head with its own id, and a rest that all share.
	for name, parts := range map[string][2]string{
		"20 MiB events":  {`{"event_id":"e%02d",`, `"note":"` + note + `"}`},
		"25 MiB batches": {`[{"event_id":"e%02d"}`, batch.String() + "]"},
	} {
		t.Run(name, func(t *testing.T) {
			in := harness.Start(t)
			var stored atomic.Int64
			patient := harness.Soak(0, 1) == 1 // senders then retry until all are stored
			faultFlood(t, 40, 40, func(i int) (harness.Reply, bool) {
				for {
					reply := in.PostParts(fmt.Sprintf(parts[0], i), parts[1])
					if reply.Status == http.StatusOK {
						stored.Add(1)
						return reply, true
					}
					if unavailable := reply.Status == http.StatusServiceUnavailable; !unavailable || !patient {
						return reply, unavailable
					}
					time.Sleep(time.Second)
				}
			})
			if stored.Load() == 0 {
				t.Error("all were refused")
			}
			in.ExpectInt(int(stored.Load()), `SELECT count(*) FROM events WHERE event_id LIKE 'e%'`)
			in.AwaitIndex()
			faultExpectMemory(t, in, 512)
		})
	}
}
