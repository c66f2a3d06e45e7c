package people

import (
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/web"
)

// beginSession follows a sign-in that PocketBase has accepted.
func (p *Pages) beginSession(e *core.RequestEvent, answer authAnswer, next string) error {
	session, lasts, err := p.Accounts(e).BeginSession(answer.field("token"))
	if err != nil {
		return err
	}
	p.SetCookie(e, web.SessionCookie, session, int(lasts.Seconds()))
	return e.Redirect(http.StatusSeeOther, next)
}

func (p *Pages) logout(e *core.RequestEvent) error {
	if err := p.Accounts(e).SignOut(e.Request.Context(), web.CookieOf(e, web.SessionCookie)); err != nil {
		return err
	}
	p.SetCookie(e, web.SessionCookie, "", -1)
	return e.Redirect(http.StatusSeeOther, "/login")
}

// dashboardSession gives the dashboard's script the session that the browser has already.
func (p *Pages) dashboardSession(e *core.RequestEvent) error {
	return e.JSON(http.StatusOK, struct {
		Token  string       `json:"token"`
		Record *core.Record `json:"record"`
	}{web.CookieOf(e, web.SessionCookie), e.Auth.Fresh().IgnoreEmailVisibility(true)})
}
