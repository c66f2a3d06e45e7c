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

	"onceover/hooks/access/audit"
	"onceover/views"
)

// A form that is sent again is recognised only among so many of the latest, and only for so long, since
// its answer may hold a secret that is to be shown once.
const (
	rememberedActions = 32
	rememberedFor     = time.Minute
)

// recentForms makes a double click act once, with or without JavaScript: the same
// form sent again is given the answer to the first.
type recentForms struct {
	mu     sync.Mutex
	latest []*recentForm
}

type recentForm struct {
	key    [sha256.Size]byte
	mu     sync.Mutex
	answer *httptest.ResponseRecorder
}

func (a *recentForms) once(e *core.RequestEvent) error {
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

func (a *recentForms) find(key [sha256.Size]byte) *recentForm {
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := slices.IndexFunc(a.latest, func(act *recentForm) bool { return act.key == key }); i >= 0 {
		return a.latest[i]
	}
	a.latest = append(a.latest[max(0, len(a.latest)-rememberedActions+1):], &recentForm{key: key})
	return a.latest[len(a.latest)-1]
}

func (a *recentForms) forget(act *recentForm) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.latest = slices.DeleteFunc(a.latest, func(other *recentForm) bool { return other == act })
}
