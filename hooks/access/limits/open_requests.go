package limits

import (
	"container/list"
	"context"
	"net/http"
	"sync"

	"github.com/pocketbase/pocketbase/core"
	"golang.org/x/sync/semaphore"

	"onceover/hooks/access/token"
	"onceover/hooks/platform/clock"
)

// An account or a token that is not an admin's has so many requests open, and so many of them being answered.
const (
	viewerOpen  = 64
	viewerTurns = 4
)

// openRequests counts requests and not connections, since one of HTTP/2 carries hundreds.
type openRequests struct {
	guests  guests
	viewers viewers
}

func newOpenRequests(mostGuests int) *openRequests {
	return &openRequests{
		guests:  guests{most: mostGuests, running: semaphore.NewWeighted(int64(mostGuests))},
		viewers: viewers{byID: map[string]*viewer{}},
	}
}

func (o *openRequests) limit(e *core.RequestEvent) error {
	switch {
	case token.Administers(e), isAdminsDownload(e):
		return e.Next()
	case isGuest(e):
		return o.guests.serve(e)
	}
	return o.viewers.serve(e)
}

func isAdminsDownload(e *core.RequestEvent) bool {
	if e.Request.Pattern != downloadBackup {
		return false
	}
	account, err := e.App.FindAuthRecordByToken(e.Request.URL.Query().Get("token"), core.TokenTypeFile)
	return err == nil && account.IsSuperuser()
}

// guests makes room for a new request by cutting off the oldest. Signing in takes a moment, so the oldest is
// one that is held open; refusing the new one would let those keep everybody from signing in.
type guests struct {
	most int
	// running also counts those that are cut off and have not ended yet.
	running *semaphore.Weighted

	mu   sync.Mutex
	open list.List // of functions that cut a request off, oldest first
}

func (g *guests) serve(e *core.RequestEvent) error {
	// It ends with the request's own. The middlewares before this one still use it, to show an error as a page.
	ctx, cancel := context.WithCancel(e.Request.Context())
	e.Request = e.Request.WithContext(ctx)
	connection := http.NewResponseController(e.Response) // a page's own request to the API has none
	var isCutOff bool
	place := g.enter(func() {
		isCutOff = true
		cancel()
		_ = connection.SetReadDeadline(clock.Deadline(0))
		_ = connection.SetWriteDeadline(clock.Deadline(0))
	})
	defer func() {
		g.leave(place)
		if isCutOff {
			panic(http.ErrAbortHandler) // net/http's way to drop a connection, which must not be used again
		}
	}()
	if err := g.running.Acquire(ctx, 1); err != nil {
		return err
	}
	defer g.running.Release(1)
	return e.Next()
}

func (g *guests) enter(cutOff func()) *list.Element {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open.Len() >= g.most {
		cutOffOldest := g.open.Remove(g.open.Front()).(func())
		cutOffOldest() // under the lock, so that its handler cannot have returned
	}
	return g.open.PushBack(cutOff)
}

func (g *guests) leave(place *list.Element) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open.Remove(place)
}

// viewers makes each one's requests take turns, so that a viewer who holds some open delays only themselves.
type viewers struct {
	mu   sync.Mutex
	byID map[string]*viewer // those with a request open
}

type viewer struct {
	open  int
	turns chan struct{}
}

func (vs *viewers) serve(e *core.RequestEvent) error {
	turns, open := vs.enter(e.Auth.Id)
	defer vs.leave(e.Auth.Id)
	if open > viewerOpen {
		e.Response.Header().Set("Retry-After", "1")
		return e.TooManyRequestsError("You have too many requests open at once. Try again in a moment.", nil)
	}
	if e.Request.Pattern == "GET /api/realtime" { // it is meant to stay open, and holds little
		return e.Next()
	}
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
		return e.Next()
	case <-e.Request.Context().Done():
		return e.Request.Context().Err()
	}
}

func (vs *viewers) enter(id string) (turns chan struct{}, open int) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.byID[id] == nil {
		vs.byID[id] = &viewer{turns: make(chan struct{}, viewerTurns)}
	}
	v := vs.byID[id]
	v.open++
	return v.turns, v.open
}

func (vs *viewers) leave(id string) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.byID[id].open--
	if vs.byID[id].open == 0 {
		delete(vs.byID, id)
	}
}
