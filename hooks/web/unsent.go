package web

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/views"
)

const (
	unsentCookie = "onceover_unsent"
	unsentFor    = 30 * time.Minute
	// mostUnsent bounds the memory, since anyone can send a form.
	mostUnsent = 16
)

// unsentForms keeps the forms that came after their session had ended, until their
// senders have signed in again. They may hold secrets, so they stay in memory.
type unsentForms struct {
	mu     sync.Mutex
	latest []unsentForm
}

type unsentForm struct {
	token, action, page, body string
}

func (u *unsentForms) keep(form unsentForm) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.latest = append(u.latest[max(0, len(u.latest)-mostUnsent+1):], form)
	time.AfterFunc(unsentFor, u.forgetter(form.token))
}

// forgetter holds only the token, so a timer keeps no form in memory.
func (u *unsentForms) forgetter(token string) func() {
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.latest = slices.DeleteFunc(u.latest, func(f unsentForm) bool { return f.token == token })
	}
}

func (u *unsentForms) of(e *core.RequestEvent) (unsentForm, bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if i := slices.IndexFunc(u.latest, func(f unsentForm) bool { return f.token == CookieOf(e, unsentCookie) }); i >= 0 {
		return u.latest[i], true
	}
	return unsentForm{}, false
}

// keepUnsent is a middleware. It must run after the check of a form's origin, and before the check of its role.
func (s *Site) keepUnsent(e *core.RequestEvent) error {
	form := e.Request.PostForm
	switch {
	case RoleOf(e) == Guest && form.Has(views.OnceField) && !IsRefresh(e):
		token := rand.Text()
		s.unsent.keep(unsentForm{token, e.Request.URL.RequestURI(), s.CameFrom(e), form.Encode()})
		s.SetCookie(e, unsentCookie, token, int(unsentFor.Seconds()))
		return s.Done(e, "/login?next=/unsent", views.Warn, "Your session had ended, so nothing was saved. Sign in, and you can send the form again as you filled it in.")
	case RoleOf(e) != Guest && form.Has(views.UnsentField):
		kept, ok := s.unsent.of(e)
		if !ok || kept.action != e.Request.URL.RequestURI() {
			return e.Error(http.StatusGone, formGone, nil)
		}
		// The form keeps its original once value, so a double click still acts once.
		values, err := url.ParseQuery(kept.body)
		if err != nil {
			return err
		}
		e.Request.PostForm, e.Request.Form = values, values
		s.SetCookie(e, unsentCookie, "", -1)
	}
	return e.Next()
}

func (s *Site) UnsentPage(e *core.RequestEvent) error {
	kept, ok := s.unsent.of(e)
	if !ok {
		return s.Show(e, views.Problem("No form is waiting", formGone))
	}
	return s.Show(e, views.Unsent(kept.action, kept.page))
}

const formGone = "The form has been sent already, or is no longer kept. Open its page to see what is saved."
