package intake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pocketbase/dbx"

	"onceover/hooks/event/inbound"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

// node is intake on a real database, without a server.
type node struct {
	*storetest.DB
	committer *Committer
	handler   *Handler
	writing   worker.Group
}

func startNode(t *testing.T, db *storetest.DB, stored func()) *node {
	n := &node{DB: db, committer: NewCommitter(db.Store, true, stored)}
	n.handler = &Handler{Memory: memory.New(MaxBody), Clock: &clock.Clock{}, Sources: &source.Set{}, Sink: n.committer, Refusals: &Refusals{}}
	rows, err := db.Sources(t.Context())
	if err := errors.Join(err, n.handler.Sources.Replace(rows)); err != nil {
		t.Fatal(err)
	}
	n.writing.Go(n.committer.Run)
	t.Cleanup(n.writing.Stop)
	return n
}

func newNode(t *testing.T) *node { return startNode(t, storetest.New(t), func() {}) }

func (n *node) do(ctx context.Context, method, path, body string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	other := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	r := httptest.NewRequestWithContext(ctx, method, path, strings.NewReader(body))
	r.RemoteAddr = "127.0.0.1:1234"
	n.handler.Before(other).ServeHTTP(w, r)
	return w
}

func (n *node) post(path, body string) *httptest.ResponseRecorder {
	return n.do(context.Background(), http.MethodPost, path, body)
}

// holdWriter stalls every commit until release is called.
func (n *node) holdWriter(t *testing.T) (release func()) {
	writer := n.App.NonconcurrentDB().(*dbx.DB).DB()
	conn, err := writer.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	waits := writer.Stats().WaitCount
	var first sync.WaitGroup
	first.Go(func() { n.post("/webhook", `{"event_id":"first"}`) })
	until(func() bool { return writer.Stats().WaitCount > waits })
	return func() {
		conn.Close()
		first.Wait()
	}
}

func (n *node) untilWaiting(requests int) {
	until(func() bool {
		n.committer.mu.Lock()
		defer n.committer.mu.Unlock()
		return len(n.committer.waiting) == requests
	})
}

func until(done func() bool) {
	for !done() {
		time.Sleep(time.Millisecond)
	}
}

func TestWhichRequestsAreIntakes(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	db.NewSource("old")
	db.Run(`UPDATE sources SET archived = TRUE WHERE slug = 'old'`)
	n := startNode(t, db, func() {})
	for request, want := range map[string]int{
		"POST /webhook": 200, "POST /WEBHOOK/": 200, "POST /webhook//default/": 200, "GET /webhook": 405,
		"POST /webhook/old": 404, "POST /webhook/default/more": 200, "POST /webhooks": 418, "POST /": 418,
	} {
		method, path, _ := strings.Cut(request, " ")
		if got := n.do(t.Context(), method, path, `{"event_id":"a"}`); got.Code != want {
			t.Errorf("%s: got %d %s", request, got.Code, got.Body)
		}
	}
}

func TestRequestsThatWaitTogetherShareOneCommit(t *testing.T) {
	t.Parallel()
	commits := 0
	n := startNode(t, storetest.New(t), func() { commits++ })
	release := n.holdWriter(t)
	var senders sync.WaitGroup
	for i := range 50 {
		senders.Go(func() {
			if got := n.post("/webhook", fmt.Sprintf(`{"event_id":%d}`, i)); got.Body.String() != `{"ok":true}` {
				t.Errorf("got %s", got.Body)
			}
		})
	}
	n.untilWaiting(50)
	// A stop finishes what it has taken.
	senders.Go(n.writing.Stop)
	release()
	senders.Wait()
	if commits != 2 {
		t.Errorf("%d commits for one request and the 50 behind it", commits)
	}
	if got := n.post("/webhook", `{"event_id":"late"}`); got.Code != http.StatusServiceUnavailable || got.Header().Get("Retry-After") == "" {
		t.Errorf("after the stop: got %d %v", got.Code, got.Header())
	}
}

func TestABacklogIsBoundedAndBatchesAreRefusedFirst(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	release := n.holdWriter(t)
	var senders sync.WaitGroup
	defer senders.Wait()
	defer release()
	n.handler.batched.Store(maxBatchedEvents - 3) // which spares the test from storing them all
	senders.Go(func() { n.post("/webhook", `[{"event_id":"c"},{"event_id":"d"}]`) })
	n.untilWaiting(1)
	if got := n.post("/webhook", `[{"event_id":"a"},{"event_id":"b"}]`); got.Code != http.StatusServiceUnavailable {
		t.Errorf("a batch got %d", got.Code)
	}
	for range maxWaiting - 1 {
		senders.Go(func() { n.committer.AcceptAll([]*inbound.Arrival{n.Arrival("a")}) })
	}
	n.untilWaiting(maxWaiting)
	if got := n.post("/webhook", `{"event_id":"a"}`); got.Code != http.StatusServiceUnavailable {
		t.Errorf("one more event got %d", got.Code)
	}
}

func TestSuspendRefusesUntilEveryCallerResumes(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	var codes []int
	for _, resume := range []func(){n.committer.Suspend(), n.committer.Suspend(), func() {}} {
		codes = append(codes, n.post("/webhook", `{"event_id":"a"}`).Code)
		resume()
	}
	if !slices.Equal(codes, []int{503, 503, 200}) {
		t.Errorf("got %v", codes)
	}
}

func TestASenderThatHangsUpIsStoredAndNoted(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	gone, hangUp := context.WithCancel(t.Context())
	hangUp()
	n.do(gone, http.MethodPost, "/webhook", `{"event_id":"a"}`)
	n.committer.Stopping()
	n.do(gone, http.MethodPost, "/webhook", `{"event_id":"a"}`)
	n.writing.Stop()

	events, _ := n.Events(t.Context(), store.Filter{}, 1)
	deliveries, err := n.Deliveries(t.Context(), events[0])
	if err != nil || len(deliveries) != 2 || !deliveries[0].HungUp || deliveries[1].HungUp {
		t.Errorf("got %+v, %v", deliveries, err)
	}
}

func TestLargeBodiesCannotUseUpTheRoomForSmallerOnes(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	for _, c := range []struct {
		held       int64
		size, want int
	}{
		{0, 2 << 20, 200},
		{2 * MaxBody, 2 << 20, 503}, {2 * MaxBody, 500 << 10, 200},
		{2*MaxBody + 8<<20, 500 << 10, 503}, {2*MaxBody + 8<<20, 30 << 10, 200},
	} {
		budget := memory.New(MaxBody)
		for range c.held >> 20 {
			budget.Grow(0, 1<<20)
		}
		n.handler.Memory = budget
		got := n.post("/webhook", `{"event_id":"a","x":"`+strings.Repeat("x", c.size)+`"}`)
		budget.Release(c.held)
		if got.Code != c.want || !budget.Grow(0, 2*MaxBody) {
			t.Errorf("%+v: got %d, or its room was not given back", c, got.Code)
		}
	}
}

func TestANearlyFullDiskIsKeptForSourcesThatCheckTheirSenders(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	rows, _ := n.Sources(t.Context())
	rows = append(rows, store.Source{ID: n.NewSource("shop"), Slug: "shop", PresetName: "generic", Secret: "s", Options: "null"})
	low := true
	n.handler.DiskLow = func() bool { return low }
	if n.handler.Sources.Replace(rows) != nil {
		t.Fatal("the sources were not loaded")
	}
	open, checked := n.post("/webhook", `{"event_id":"a"}`), n.post("/webhook/shop?token=s", `{"event_id":"a"}`)
	low = false
	if again := n.post("/webhook", `{"event_id":"a"}`); open.Code != 503 || !strings.Contains(open.Body.String(), "disk") || checked.Code != 200 || again.Code != 200 {
		t.Errorf("open: %d %s; checked: %d; afterwards: %d", open.Code, open.Body, checked.Code, again.Code)
	}
}

func TestASourceOfALaterReleaseIsAnswered503SoThatItsSenderRetries(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	_ = n.handler.Sources.Replace([]store.Source{{ID: "1", Slug: "preset", PresetName: "later", Options: "null"}, {ID: "2", Slug: "option", PresetName: "custom", Options: `{"later":1}`}})
	for path, want := range map[string]int{"/webhook/Preset": 503, "/webhook/option": 503, "/webhook/typo": 404} {
		if got := n.post(path, `{}`); got.Code != want {
			t.Errorf("%s: got %d %s", path, got.Code, got.Body)
		}
	}
}

// upload is a sender that writes a chunk, pauses, and so on, on the fake clock.
type upload struct {
	http.ResponseWriter
	left, chunk, ready int
	pause              time.Duration
	deadline           time.Time
}

func (u *upload) SetReadDeadline(deadline time.Time) error {
	u.deadline = deadline
	return nil
}

func (u *upload) Read(p []byte) (int, error) {
	if u.left == 0 {
		return 0, io.EOF
	}
	if u.ready == 0 {
		if allowed := time.Until(u.deadline); allowed < u.pause {
			time.Sleep(allowed)
			return 0, os.ErrDeadlineExceeded
		}
		time.Sleep(u.pause)
		u.ready = u.chunk
	}
	n := min(len(p), u.ready, u.left)
	u.ready, u.left = u.ready-n, u.left-n
	return n, nil
}

func TestASlowUploadIsReadAndAStalledOrTricklingOneCutOff(t *testing.T) {
	for name, c := range map[string]struct {
		upload upload
		whole  bool
		within time.Duration
	}{
		"slow":      {upload{chunk: 128 << 10, pause: time.Second}, true, 200 * time.Second},
		"trickling": {upload{chunk: 1 << 10, pause: time.Second}, false, 31 * time.Second},
		"stalled":   {upload{chunk: 1, ready: 24 << 20, pause: time.Hour}, false, 30 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			u, started := &c.upload, time.Now()
			u.left = MaxBody
			allowRead(u, stallTimeout)
			body, _, refusal := (&Handler{Memory: memory.New(MaxBody), Clock: &clock.Clock{}}).readBody(u, httptest.NewRequest(http.MethodPost, route, u))
			cutOff := refusal != nil && refusal.Status == http.StatusRequestTimeout
			if took := time.Since(started); (len(body) == MaxBody) != c.whole || cutOff == c.whole || took > c.within {
				t.Errorf("%s: read %d bytes in %v: %v", name, len(body), took, refusal)
			}
		})
	}
}

func TestRefusalsSurviveAFailedSaveAndStayFew(t *testing.T) {
	var refusals Refusals
	for range 1000 {
		refusals.add("a", store.Refusal{Message: "older"})
	}
	err := refusals.Flush(func([]store.Refused) error {
		refusals.add("a", store.Refusal{Message: "newest"})
		return errors.New("no disk")
	})
	var saved []store.Refused
	_ = refusals.Flush(func(list []store.Refused) error { saved = list; return nil })
	if err == nil || len(saved) != 1 || saved[0].Count != 1001 || len(saved[0].Latest) != store.KeptRefusals || saved[0].Latest[store.KeptRefusals-1].Message != "newest" {
		t.Errorf("saved %+v after %v", saved, err)
	}
}

func TestLoadIsHighOnlyWhileTheWriterIsBusy(t *testing.T) {
	for work, want := range map[time.Duration]bool{time.Millisecond: false, 9 * time.Millisecond: true} {
		var l load
		var now time.Duration
		for range 50 {
			now += 10 * time.Millisecond
			l.add(work, now)
		}
		if l.high(now) != want || l.high(now+time.Second) {
			t.Errorf("working %v of every 10 ms: high is %v", work, l.high(now))
		}
	}
}
