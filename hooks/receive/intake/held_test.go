package intake

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"onceover/hooks/source"
	"onceover/hooks/store"
)

func TestAHeldRequestIsJudgedAtItsTimeOfArrival(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	id := n.NewSource("pay")
	setSecret := func(secret string) *source.Source {
		if err := n.handler.Sources.Replace([]store.Source{{ID: id, Slug: "pay", PresetName: "stripe", Secret: secret, Options: "null"}}); err != nil {
			t.Fatal(err)
		}
		return n.handler.Sources.ByID(id)
	}
	holder, err := NewHolder(n.Store, n.committer)
	n.handler.Held = holder
	setSecret("whsec_mistyped")
	for name, age := range map[string]time.Duration{"fresh": 0, "stale": 30 * 24 * time.Hour} {
		body, at := `{"id":"`+name+`"}`, time.Now().Add(-age).Unix()
		mac := hmac.New(sha256.New, []byte("whsec_right"))
		fmt.Fprintf(mac, "%d.%s", at, body)
		r := httptest.NewRequest(http.MethodPost, "/webhook/pay", strings.NewReader(body))
		r.Header.Set("Stripe-Signature", fmt.Sprintf("t=%d,v1=%x", at, mac.Sum(nil)))
		n.handler.Before(nil).ServeHTTP(httptest.NewRecorder(), r)
	}

	// A save that fails loses nothing, and a commit that fails claims nothing.
	n.Run(`ALTER TABLE held_requests RENAME TO away`)
	if holder.Flush() == nil {
		t.Fatal("saved without a table")
	}
	n.Run(`ALTER TABLE away RENAME TO held_requests`)
	if err := errors.Join(err, holder.Flush()); err != nil {
		t.Fatal(err)
	}
	n.Clock.Advance(6 * 24 * time.Hour)
	source, resume := setSecret("whsec_right"), n.committer.Suspend()
	if outcome, err := holder.CheckAllAgain(t.Context(), source); err == nil || outcome.Passed != 0 {
		t.Fatalf("while intake is suspended: %+v, %v", outcome, err)
	}
	resume()

	outcome, err := holder.CheckAllAgain(t.Context(), source)
	if err != nil || outcome.Events != 1 || outcome.Refused != 1 {
		t.Fatalf("got %+v, %v", outcome, err)
	}
	if event, err := n.EventAt(t.Context(), 1); err != nil || event.EventID != "fresh" || time.Since(event.CreatedAt).Abs() > time.Hour {
		t.Fatalf("stored %+v, %v", event, err)
	}
}

func TestTheRoomIsSharedAndBounded(t *testing.T) {
	t.Parallel()
	r := room{}
	fill := func(source string, peer, shape int64) (held int) {
		for share := (store.HeldShare{SourceID: source, Peer: peer, Shape: shape}); r.fits(share, 100); held++ {
			r.add(share, usage{1, 100})
		}
		return held
	}
	got := fmt.Sprint(fill("a", 1, 1), fill("a", 1, 2), fill("a", 1, 3), fill("a", 2, 1), fill("a", 3, 1))
	if want := "1000 500 0 500 0"; got != want {
		t.Errorf("one source took %s, want %s", got, want)
	}
	for source := range 10 {
		fill(fmt.Sprint(source), 1, 1)
	}
	if held := fill("quiet", 1, 1); held != 200 {
		t.Errorf("after floods at other sources, one has room for %d", held)
	}
	for source := range 100 {
		fill(fmt.Sprint(source), 1, 1)
	}
	if held := r[store.HeldShare{}].requests; held != heldInAll {
		t.Errorf("%d are held in all", held)
	}
}
