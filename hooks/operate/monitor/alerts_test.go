package monitor

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store/storetest"
)

// channel is alerts on a real database and a real URL, with a clock of its own.
type channel struct {
	*alerts
	t       *testing.T
	db      *storetest.DB
	url     *url.URL
	service string

	mu     sync.Mutex
	answer int
	tries  int
	texts  []string
}

func newChannel(t *testing.T) *channel {
	t.Parallel()
	c := &channel{t: t, db: storetest.New(t), answer: http.StatusOK}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		c.tries++
		if c.answer == http.StatusOK || r.URL.Path == "/elsewhere" {
			c.texts = append(c.texts, gjson.GetBytes(body, "text").String())
			return
		}
		http.Redirect(w, r, "/elsewhere", c.answer)
	}))
	t.Cleanup(server.Close)
	c.url, _ = url.Parse(server.URL + "/hush")
	c.restart(c.url)
	return c
}

func (c *channel) restart(to *url.URL) {
	var err error
	if c.alerts, err = loadAlerts(c.db.Store, Config{AlertURL: to, AlertFormat: c.service}, nil, nil); err != nil {
		c.t.Fatal(err)
	}
}

// rounds runs n rounds, a minute apart, that find the same.
func (c *channel) rounds(n int, findings ...finding) {
	for range n {
		c.db.Clock.Advance(time.Minute)
		c.update(findings, true)
		c.send(c.t.Context())
	}
}

func (c *channel) setAnswer(status int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answer = status
}

func (c *channel) expect(want ...string) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.EqualFunc(c.texts, want, strings.Contains) {
		c.t.Fatalf("got %q, want %q", c.texts, want)
	}
}

var (
	trouble = finding{key: "k", bad: true, title: "Trouble."}
	margin  = finding{key: "k"}
	well    = finding{key: "k", good: true}
)

const started, ended = "alert: Trouble.", "resolved after"

func TestOneMessageAtEachEndAcrossRestarts(t *testing.T) {
	c := newChannel(t)
	c.rounds(2, margin)
	c.expect()
	c.rounds(3, trouble)
	c.restart(c.url)
	c.rounds(3, margin)
	c.rounds(3, trouble)
	c.expect(started)
	c.rounds(3, well)
	c.restart(c.url)
	c.rounds(3, well)
	c.expect(started, "resolved after 9 minutes: Trouble.")
}

func TestATroubleThatComesAndGoesStaysOpen(t *testing.T) {
	c := newChannel(t)
	for i := range 20 {
		c.rounds(1, trouble)
		c.rounds(10, well)
		if i == 5 {
			c.restart(c.url)
		}
	}
	c.expect(started, ended, started)
	c.rounds(6, well)
	c.expect(started, ended, started, ended)
}

func TestAnOpenAlertSaysWhatIsTrueNowAndEachCauseOnce(t *testing.T) {
	c := newChannel(t)
	because := func(cause, detail string) finding {
		return finding{key: "k", bad: true, title: "Trouble.", cause: cause, detail: detail}
	}
	c.rounds(1, because("full", "1 waits."))
	c.rounds(1, because("full", "2 wait."))
	if got := c.status().Open[0].Detail; got != "2 wait." {
		t.Errorf("the banner says %q", got)
	}
	for range 3 {
		c.rounds(1, because("locked", "Locked."))
		c.restart(c.url)
		c.rounds(1, because("full", "Full."))
	}
	c.expect("alert: Trouble. 1 waits.", "with a new cause: Trouble. Locked.")

	c.rounds(1, finding{key: "k", good: true, calm: time.Hour})
	if !c.status().Open[0].Recovering {
		t.Error("the banner still shows the trouble")
	}
	c.rounds(1, because("full", "Full."))
	c.rounds(1, finding{key: "k", good: true, calm: time.Hour, moot: "it was turned off"})
	c.expect(started, "new cause", "without a fix, because it was turned off: Trouble.")
}

func TestAStepOfTheClockNeitherEndsAnAlertNorHoldsItsMessage(t *testing.T) {
	c := newChannel(t)
	calming := finding{key: "k", good: true, calm: 10 * time.Minute}
	c.setAnswer(http.StatusBadGateway)
	c.rounds(1, trouble)
	c.rounds(1, calming)
	c.db.Clock.Set(c.db.Clock.Now().Add(2 * time.Hour))
	c.rounds(1, calming)
	if len(c.status().Open) != 1 {
		t.Fatal("the step ended the alert")
	}
	c.db.Clock.Set(c.db.Clock.Now().Add(-4 * time.Hour))
	c.setAnswer(http.StatusOK)
	c.rounds(9, calming)
	c.expect(started, "resolved after 11 minutes")
}

func TestAHeldWriterIsNotBlamedOnTheDisk(t *testing.T) {
	t.Parallel()
	if f := checkStorage(&sqlite.Fault{Kind: sqlite.WriterHeld}); strings.Contains(f.detail, "disk") || !strings.Contains(f.detail, "a long write") {
		t.Errorf("got %q", f.detail)
	}
}

func TestOnlyACompleteRoundEndsAnAlertWithNoSubject(t *testing.T) {
	c := newChannel(t)
	c.rounds(1, trouble)
	c.update(nil, false)
	c.rounds(1, trouble)
	c.expect(started)
	c.rounds(1)
	c.expect(started, "closed after")
}

func TestMessagesWaitInOrderForAURLThatRedirects(t *testing.T) {
	c := newChannel(t)
	c.setAnswer(http.StatusTemporaryRedirect)
	c.rounds(2, trouble)
	c.rounds(2, well)
	c.send(t.Context()) // too soon for another try
	c.expect()
	if s := c.status(); s.Unsent != 2 || len(s.Open) != 0 || s.Failure != "it answered 307 Temporary Redirect" || c.tries != 4 {
		t.Errorf("got %+v after %d tries", s, c.tries)
	}
	c.restart(c.url)
	c.setAnswer(http.StatusOK)
	c.rounds(5, well)
	c.expect(started, ended)
}

func TestUnsentMessagesAreBounded(t *testing.T) {
	c := newChannel(t)
	var findings []finding
	for i := range maxUnsent + 1 {
		findings = append(findings, finding{key: fmt.Sprint(i), bad: true, title: fmt.Sprintf("Trouble %d.", i)})
	}
	c.rounds(1, findings...)
	c.expect("Trouble 1.")
}

func TestAnAlertThatStartedWithNoURLIsSentOnceThereIsOne(t *testing.T) {
	c := newChannel(t)
	c.restart(nil)
	c.rounds(2, trouble)
	if s := c.status(); s.Configured || len(s.Open) != 1 || s.Unsent != 0 {
		t.Errorf("got %+v", s)
	}
	c.restart(c.url)
	c.rounds(2, trouble)
	c.expect(started)
}

func TestAStorageFaultIsReportedThoughNothingCanBeSaved(t *testing.T) {
	c := newChannel(t)
	readOnly := func(on bool) {
		if _, err := c.db.App.NonconcurrentDB().NewQuery(fmt.Sprint("PRAGMA query_only = ", on)).Execute(); err != nil {
			t.Fatal(err)
		}
		_ = c.db.Probe() // it sets or clears the fault
	}
	readOnly(true)
	fault := checkStorage(c.db.Fault())
	c.rounds(3, fault)
	const cannot = "Events cannot be stored. Senders get 503 because the data folder is read-only."
	c.expect(cannot)

	readOnly(false)
	c.rounds(1, checkStorage(c.db.Fault()))
	c.expect(cannot)
	c.restart(c.url)
	c.rounds(3, checkStorage(c.db.Fault()))
	c.expect(cannot, ended)
}
