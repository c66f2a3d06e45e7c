package people

import (
	"crypto/rand"
	"net/http"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/security"

	"onceover/hooks/web"
)

// beginSession follows a sign-in that PocketBase has accepted.
func (p *Pages) beginSession(e *core.RequestEvent, answer authAnswer, next string) error {
	account, err := e.App.FindAuthRecordByToken(answer.field("token"), core.TokenTypeAuth)
	if err != nil {
		return err
	}
	claims, err := security.ParseUnverifiedJWT(answer.field("token"))
	if err != nil {
		return err
	}
	// Without an id, two sign-ins in one second would have the same token, and end together.
	claims["jti"], claims[core.TokenClaimRefreshable] = rand.Text(), false
	config := account.Collection().AuthToken
	token, err := security.NewJWT(claims, account.TokenKey()+config.Secret, config.DurationTime())
	if err != nil {
		return err
	}
	p.SetCookie(e, web.SessionCookie, token, int(config.Duration))
	return e.Redirect(http.StatusSeeOther, next)
}

func (p *Pages) logout(e *core.RequestEvent) error {
	token := web.CookieOf(e, web.SessionCookie)
	if claims, err := security.ParseUnverifiedJWT(token); err == nil && e.Auth != nil {
		expires, err := claims.GetExpirationTime()
		if err == nil && expires != nil {
			err = p.Store.EndSession(web.SignedPart(token), expires.Time)
		}
		if err != nil {
			return err
		}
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
