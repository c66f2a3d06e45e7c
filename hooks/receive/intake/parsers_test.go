package intake

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"onceover/hooks/platform/memory"
)

func TestAnOrdinaryEventDoesNotWaitForCostlyOnesToBeParsed(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	eventOf := func(size int) string { return `{"event_id":"a","pad":"` + strings.Repeat("x", size) + `"}` }
	postPacked := func(size int) int {
		r := httptest.NewRequest(http.MethodPost, route, strings.NewReader(gzipped(eventOf(size))))
		r.RemoteAddr = "127.0.0.1:1234"
		r.Header.Set("Content-Encoding", "gzip")
		w := httptest.NewRecorder()
		n.handler.Before(nil).ServeHTTP(w, r)
		return w.Code
	}
	leaves := []func(){n.handler.parsers.enter(MaxBody, false)}
	for range cap(n.handler.parsers.medium) {
		leaves = append(leaves, n.handler.parsers.enter(memory.Large, false))
	}
	costly := make(chan int)
	go func() { costly <- postPacked(2 * memory.Large) }()

	packed := postPacked(30_000)
	for range cap(n.handler.parsers.packed) {
		leaves = append(leaves, n.handler.parsers.enter(1, true))
	}
	if plain := n.post(route, eventOf(30_000)).Code; plain != http.StatusOK || packed != http.StatusOK {
		t.Errorf("ordinary events got %d and %d", plain, packed)
	}
	n.ExpectRows(1, "events WHERE duplicate_count = 1")
	for _, leave := range leaves {
		leave()
	}
	if got := <-costly; got != http.StatusOK {
		t.Errorf("in its turn, the costly one got %d", got)
	}
}
