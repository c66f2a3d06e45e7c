package intake

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"onceover/hooks/source"
	"onceover/hooks/store"
)

// holding is a node that holds what one source refuses.
type holding struct {
	*node
	t   *testing.T
	row store.Source
}

func newHolding(t *testing.T, options string) *holding {
	n := newNode(t)
	holder, err := NewHolder(n.Store, n.committer)
	n.Must(err)
	n.handler.Held, n.handler.Clock = holder, &n.Clock
	return &holding{n, t, store.Source{ID: n.NewSource("shop"), Slug: "shop", PresetName: "generic", Options: options}}
}

func (h *holding) setSecret(secret string) *source.Source {
	h.row.Secret = secret
	h.Must(h.handler.Sources.Replace([]store.Source{h.row}))
	return h.handler.Sources.ByID(h.row.ID)
}

func (h *holding) send(token, body string) {
	h.handler.Before(nil).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/webhook/shop?token="+token, strings.NewReader(body)))
	h.Must(h.handler.Held.Flush())
}

func TestForeseeingACheckGivesItsOutcome(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(33, 2))
	for _, dedupe := range []string{"", "off", "10m"} {
		h := newHolding(t, fmt.Sprintf(`{"dedupe":%q}`, dedupe))
		h.setSecret("old")
		for range 80 {
			h.Clock.Advance(time.Duration(1+random.IntN(240)) * time.Second)
			h.send([]string{"old", "new", "new", "wrong"}[random.IntN(4)], fmt.Sprintf(`[{"event_id":"%d"},{"event_id":"%d"}]`, random.IntN(12), random.IntN(40)))
		}
		source := h.setSecret("new")
		foreseen, err := h.handler.Held.Foresee(t.Context(), source)
		h.Must(err)
		outcome, err := h.handler.Held.CheckAllAgain(t.Context(), source)
		if err != nil || foreseen != outcome || outcome.Refused == 0 || (outcome.Copies > 0) != (dedupe != "") || (outcome.Duplicates > 0) != (dedupe != "off") {
			t.Errorf("repeats %q: foresaw %+v, got %+v, %v", dedupe, foreseen, outcome, err)
		}
	}
}

func TestARequestThatOnlyTheRateRefusedOutlivesARotationAndAnArchive(t *testing.T) {
	t.Parallel()
	h := newHolding(t, "null")
	h.row.MaxPerMinute = 1
	h.setSecret("old")
	h.send("old", `{"event_id":"first"}`)
	h.send("old", `{"event_id":"over the rate"}`)
	h.send("forged", `{"event_id":"forged"}`)
	check := func(want Outcome) {
		t.Helper()
		got, err := h.handler.Held.CheckAllAgain(t.Context(), h.setSecret("new"))
		if got.Reason = ""; err != nil || got != want {
			t.Fatalf("got %+v, %v, want %+v", got, err, want)
		}
	}
	h.row.Archived = true
	check(Outcome{Refused: 2})
	if list, _ := h.HeldList(t.Context(), h.row.ID, 0, 9); list[0].Status != http.StatusUnauthorized {
		t.Errorf("the reason is now %q", list[0].Message)
	}
	h.row.Archived = false
	check(Outcome{Passed: 1, Events: 1, Refused: 1})
}
