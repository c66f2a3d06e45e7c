package tests

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/receive/catchup/catchuptest"
	"onceover/tests/harness"
)

const storedByDefault = `SELECT count(*) FROM events WHERE source = (SELECT id FROM sources WHERE slug = 'default')`

// otherFeatures are the destinations and senders that run beside [disposeOf]'s own.
type otherFeatures struct {
	t                  *testing.T
	public             string
	ordered, debounced *forwardtest.Receiver
	github             *catchuptest.Sender
	pushes             int

	asking sync.WaitGroup
	mu     sync.Mutex
	asked  map[string]string // the Onceover-Id under which the app got each question
}

func addOtherFeatures(t *testing.T, in *harness.Inbox, public string) *otherFeatures {
	o := &otherFeatures{t: t, public: public, ordered: forwardtest.New(t), debounced: forwardtest.New(t), asked: map[string]string{}}
	for url, more := range map[string]string{o.ordered.URL: `"in_order":true`, o.debounced.URL: `"debounce_seconds":1`} {
		in.Create("destinations", fmt.Sprintf(`{"url":%q,"secret":%q,"source":%q,"key":".event_id[:2]",%s}`, url, forwardtest.Secret, defaultSourceID(in), more))
	}
	app := httptest.NewServer(http.HandlerFunc(o.answer))
	t.Cleanup(app.Close)
	in.Create("destinations", fmt.Sprintf(`{"url":%q,"format":"original","answers":true,"source":%q}`,
		app.URL, in.Create("sources", `{"slug":"ask","preset":"generic"}`)))
	o.github = catchuptest.New(t, "github", public+"/webhook/github", time.Now)
	in.Create("sources", o.github.Source())
	return o
}

func (o *otherFeatures) answer(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // cut off by a kill
	}
	question, id := gjson.GetBytes(body, "event_id").Str, r.Header.Get("Onceover-Id")
	o.mu.Lock()
	defer o.mu.Unlock()
	if earlier := o.asked[question]; earlier != "" && earlier != id {
		o.t.Errorf("%s reached the app as %s and as %s", question, earlier, id)
	}
	o.asked[question] = id
	fmt.Fprint(w, "yes to ", question)
}

// use comes just before an end. It loses one of GitHub's deliveries, and asks a question until the app has answered.
func (o *otherFeatures) use(round int) {
	for _, lost := range []bool{true, false} {
		o.github.Change(func(a *catchuptest.Account) { a.Offline = lost })
		o.pushes += len(o.github.Send(1))
	}
	question := fmt.Sprint("q", round)
	o.asking.Go(func() {
		for ; o.t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) { // a sender's back-off
			if reply := harness.Do(nil, http.MethodPost, o.public+"/webhook/ask", `{"event_id":"`+question+`"}`); reply.Status == http.StatusOK {
				if reply.Body != "yes to "+question {
					o.t.Errorf("%s was answered %s", question, reply.Body)
				}
				return
			}
		}
	})
}

func (o *otherFeatures) expectDone(in *harness.Inbox) {
	o.asking.Wait()
	in.AwaitInt(o.pushes, `SELECT count(*) FROM events WHERE source = (SELECT id FROM sources WHERE slug = 'github')`)
	in.AwaitInt(0, `SELECT count(*) FROM outboxes WHERE pending + failed > 0 OR routed < (SELECT seq FROM log_end)`)
	for sender := range 4 {
		key := fmt.Sprint("s", sender)
		const ofKey = ` FROM events WHERE event_id LIKE ? || '-%'`
		stored := strings.Fields(in.Text(`SELECT group_concat(event_id, ' ' ORDER BY seq)`+ofKey, key))
		if got := firstArrivals(o.ordered, key); !slices.Equal(got, stored) {
			o.t.Errorf("the %d events of %s reached the ordered app as %d, or out of order", len(stored), key, len(got))
		}
		latest := in.Text(`SELECT event_id`+ofKey+` ORDER BY created_at DESC, seq DESC LIMIT 1`, key)
		if got := firstArrivals(o.debounced, key); len(got) == 0 || got[len(got)-1] != latest || len(got) >= len(stored) {
			o.t.Errorf("of %d events up to %s, the debounced app got %v", len(stored), latest, got)
		}
	}
}

// firstArrivals lists a key's events as an app that drops repeats acts on them.
func firstArrivals(app *forwardtest.Receiver, key string) (ids []string) {
	for _, request := range app.Requests() {
		if id := gjson.Get(request.Body, "event_id").Str; request.Try == 1 && strings.HasPrefix(id, key) {
			ids = append(ids, id)
		}
	}
	return ids
}
