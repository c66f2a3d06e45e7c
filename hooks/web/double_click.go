package web

import (
	"context"
	"crypto/sha256"
	"maps"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/views"
)

// A form that is sent again is recognised only among so many of the latest, and only for so long, since
// its answer may hold a secret that is to be shown once.
const (
	rememberedForms = 32
	rememberedFor   = time.Minute
)

// formKey is the hash of a form's path and fields.
type formKey [sha256.Size]byte

type sentForm struct {
	mu     sync.Mutex
	answer *httptest.ResponseRecorder // nil until the form has been handled without an error
}

// actOnce is the middleware that makes a double click act once, with or without JavaScript: the same
// form sent again is given the answer to the first.
func (s *Site) actOnce(e *core.RequestEvent) error {
	fields := e.Request.PostForm
	if fields.Get(views.OnceField) == "" {
		return e.Next()
	}
	key := sha256.Sum256([]byte(e.Request.URL.Path + "?" + fields.Encode()))
	form := s.sentForms.add(key, &sentForm{})
	form.mu.Lock()
	defer form.mu.Unlock()
	if form.answer == nil {
		answer, err := recordAnswer(e)
		if err != nil {
			s.sentForms.remove(key)
			return err
		}
		form.answer = answer
	}
	maps.Copy(e.Response.Header(), form.answer.Header().Clone())
	e.Response.WriteHeader(form.answer.Code)
	_, err := e.Response.Write(form.answer.Body.Bytes())
	return err
}

// recordAnswer runs a request to its end, even though a second click makes the browser drop it.
func recordAnswer(e *core.RequestEvent) (*httptest.ResponseRecorder, error) {
	response := e.Response
	defer func() { e.Response = response }()
	answer := httptest.NewRecorder()
	e.Response = answer
	e.Request = e.Request.WithContext(context.WithoutCancel(e.Request.Context()))
	return answer, e.Next()
}
