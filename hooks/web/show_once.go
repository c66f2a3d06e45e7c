package web

import (
	"crypto/rand"
	"net/http"

	"github.com/a-h/templ"
	"github.com/pocketbase/pocketbase/core"
)

const resultCookie = "onceover_result"

// oncePage says once what an action made, such as a new secret.
// No such page is itself the answer to a POST, or a reload would act again.
type oncePage struct {
	account, path string
	page          templ.Component
}

// ShowOnce leads to path, where this account gets the page one time in place of the usual one.
func (s *Site) ShowOnce(e *core.RequestEvent, path string, page templ.Component) error {
	token := rand.Text()
	s.oncePages.add(token, oncePage{e.Auth.Id, path, page})
	s.SetCookie(e, resultCookie, token, int(rememberedFor.Seconds()))
	return e.Redirect(http.StatusSeeOther, path)
}

// showOncePage answers with the page that ShowOnce left for this request, if there is one.
func (s *Site) showOncePage(e *core.RequestEvent) error {
	kept, ok := s.oncePages.get(CookieOf(e, resultCookie))
	if !ok || e.Auth == nil || e.Request.Method != http.MethodGet || IsRefresh(e) {
		return e.Next()
	}
	if kept.account != e.Auth.Id || kept.path != e.Request.URL.Path {
		return e.Next()
	}
	s.SetCookie(e, resultCookie, "", -1)
	return s.Show(e, kept.page)
}
