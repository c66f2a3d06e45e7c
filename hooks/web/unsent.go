package web

import (
	"crypto/rand"
	"net/http"
	"net/url"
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

// unsentForm came after its session had ended, and is kept until its sender has signed in again.
// It may hold secrets, so it is kept only in memory.
type unsentForm struct {
	action, page, body string
}

// keepUnsent is a middleware. It must run after the check of a form's origin, and before the check of its role.
func (s *Site) keepUnsent(e *core.RequestEvent) error {
	form := e.Request.PostForm
	switch {
	case RoleOf(e) == Guest && form.Has(views.OnceField) && !IsRefresh(e):
		token := rand.Text()
		s.unsent.add(token, unsentForm{e.Request.URL.RequestURI(), s.CameFrom(e), form.Encode()})
		s.SetCookie(e, unsentCookie, token, int(unsentFor.Seconds()))
		return s.Done(e, "/login?next=/unsent", views.Warn, "Your session had ended, so nothing was saved. Sign in, and you can send the form again as you filled it in.")
	case RoleOf(e) != Guest && form.Has(views.UnsentField):
		kept, ok := s.unsent.get(CookieOf(e, unsentCookie))
		if !ok || kept.action != e.Request.URL.RequestURI() {
			return e.Error(http.StatusGone, formGone, nil)
		}
		// The form keeps its original once value, so a double click still acts once.
		values, err := url.ParseQuery(kept.body)
		if err != nil {
			return err
		}
		e.Request.PostForm = values
		e.Request.Form = values
		s.SetCookie(e, unsentCookie, "", -1)
	}
	return e.Next()
}

// UnsentPage offers to send the form that was kept for this browser.
func (s *Site) UnsentPage(e *core.RequestEvent) error {
	kept, ok := s.unsent.get(CookieOf(e, unsentCookie))
	if !ok {
		return s.Show(e, views.Problem("No form is waiting", formGone))
	}
	return s.Show(e, views.Unsent(kept.action, kept.page))
}

const formGone = "The form has been sent already, or is no longer kept. Open its page to see what is saved."
