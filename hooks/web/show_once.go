package web

import (
	"crypto/rand"
	"net/http"
	"sync"
	"time"

	"github.com/a-h/templ"
	"github.com/pocketbase/pocketbase/core"
)

const resultCookie = "onceover_result"

// oncePages holds the pages that say once what an action made, such as a new secret.
// No such page is itself the answer to a POST, or a reload would act again.
type oncePages struct{ byToken sync.Map }

type oncePage struct {
	account, path string
	page          templ.Component
}

// ShowOnce leads to path, where this account gets the page one time in place of the usual one.
func (s *Site) ShowOnce(e *core.RequestEvent, path string, page templ.Component) error {
	token := rand.Text()
	s.oncePages.byToken.Store(token, oncePage{e.Auth.Id, path, page})
	time.AfterFunc(rememberedFor, func() { s.oncePages.byToken.Delete(token) })
	s.SetCookie(e, resultCookie, token, int(rememberedFor.Seconds()))
	return e.Redirect(http.StatusSeeOther, path)
}

// showOncePage answers with the page that showOnce left for this request, if there is one.
func (s *Site) showOncePage(e *core.RequestEvent) error {
	cookie, err := e.Request.Cookie(resultCookie)
	if err != nil || e.Auth == nil || e.Request.Method != http.MethodGet || IsRefresh(e) {
		return e.Next()
	}
	found, _ := s.oncePages.byToken.Load(cookie.Value)
	r, ok := found.(oncePage)
	if !ok || r.account != e.Auth.Id || r.path != e.Request.URL.Path {
		return e.Next()
	}
	s.SetCookie(e, resultCookie, "", -1)
	return s.Show(e, r.page)
}
