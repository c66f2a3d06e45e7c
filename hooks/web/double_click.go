package web

import (
	"context"
	"crypto/sha256"
	"maps"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/audit"
	"onceover/views"
)

// So many of the latest forms are known when sent again, for so long: an answer
// may hold a secret that is to be shown once.
const (
	rememberedActions = 32
	rememberedFor     = time.Minute
)

// actions makes a double click act once, with or without JavaScript: the same
// form sent again is given the answer to the first.
type actions struct {
	mu     sync.Mutex
	latest []*action
}

type action struct {
	key    [sha256.Size]byte
	mu     sync.Mutex
	answer *httptest.ResponseRecorder
}

func (a *actions) once(e *core.RequestEvent) error {
	form := e.Request.PostForm
	if form.Get(views.OnceField) == "" {
		return e.Next()
	}
	act := a.find(sha256.Sum256([]byte(e.Request.URL.Path + "?" + form.Encode())))
	act.mu.Lock()
	defer act.mu.Unlock()
	if act.answer == nil {
		// A second click makes the browser drop the first request, which must still finish.
		response, recorder := e.Response, httptest.NewRecorder()
		e.Response, e.Request = recorder, e.Request.WithContext(context.WithoutCancel(e.Request.Context()))
		err := e.Next()
		e.Response = response
		if err != nil {
			a.forget(act)
			return err
		}
		act.answer = recorder
		time.AfterFunc(rememberedFor, func() { a.forget(act) })
	} else {
		audit.Nothing(e)
	}
	maps.Copy(e.Response.Header(), act.answer.Header().Clone())
	e.Response.WriteHeader(act.answer.Code)
	_, err := e.Response.Write(act.answer.Body.Bytes())
	return err
}

func (a *actions) find(key [sha256.Size]byte) *action {
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := slices.IndexFunc(a.latest, func(act *action) bool { return act.key == key }); i >= 0 {
		return a.latest[i]
	}
	a.latest = append(a.latest[max(0, len(a.latest)-rememberedActions+1):], &action{key: key})
	return a.latest[len(a.latest)-1]
}

func (a *actions) forget(act *action) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.latest = slices.DeleteFunc(a.latest, func(other *action) bool { return other == act })
}
