package people

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/auth"
	"github.com/pocketbase/pocketbase/tools/security"
	"github.com/tidwall/gjson"

	"onceover/hooks/access/account"
	"onceover/hooks/event/payload"
	"onceover/hooks/web"
	view "onceover/views/people"
)

const (
	// providerCookie ties the provider's answer to the browser that asked for it.
	providerCookie  = "onceover_provider"
	providerSeconds = 15 * 60
	returnPath      = "/login/return"
)

// providersOf returns the OAuth2 providers that are turned on for users.
func providersOf(app core.App) (list []view.Provider) {
	users, err := app.FindCachedCollectionByNameOrId(account.Viewers)
	if err != nil || !users.OAuth2.Enabled {
		return nil
	}
	for _, config := range users.OAuth2.Providers {
		// Apple returns by a POST from its own site, which brings none of our cookies.
		if provider, err := config.InitProvider(); err == nil && config.Name != auth.NameApple {
			list = append(list, view.Provider{Name: config.Name, Title: cmp.Or(provider.DisplayName(), config.Name),
				Distrust: account.Distrust(config)})
		}
	}
	return list
}

func (p *Pages) returnURL(e *core.RequestEvent) string {
	return p.Address(e).String() + returnPath
}

func (p *Pages) goToProvider(e *core.RequestEvent) error {
	methods := p.askAuth(e, http.MethodGet, account.Viewers, "auth-methods", nil)
	for _, provider := range gjson.Parse(methods.field("oauth2.providers")).Array() {
		if name := provider.Get("name").Str; name == e.Request.PathValue("provider") {
			asked := url.Values{"provider": {name}, "next": {afterLogin(e)},
				"state": {provider.Get("state").Str}, "codeVerifier": {provider.Get("codeVerifier").Str}}
			if e.Request.URL.Query().Has("second") {
				asked.Set("mfaId", web.CookieOf(e, stepCookie))
			}
			p.SetCookie(e, providerCookie, asked.Encode(), providerSeconds)
			return e.Redirect(http.StatusSeeOther, provider.Get("authURL").Str+url.QueryEscape(p.returnURL(e)))
		}
	}
	return p.showLogin(e, http.StatusNotFound, afterLogin(e), "That way to sign in is not turned on.")
}

func (p *Pages) returnFromProvider(e *core.RequestEvent) error {
	asked, _ := url.ParseQuery(web.CookieOf(e, providerCookie)) // a damaged one has no state
	told := e.Request.URL.Query()
	next := "/"
	if web.IsLocal(asked.Get("next")) {
		next = asked.Get("next")
	}
	if asked.Get("state") == "" || !security.Equal(asked.Get("state"), told.Get("state")) {
		return p.showLogin(e, http.StatusBadRequest, next, "That sign-in took too long, or began in another browser or at another address. Start again.")
	}
	p.SetCookie(e, providerCookie, "", -1)
	if told.Has("error") {
		why := payload.Line(cmp.Or(told.Get("error_description"), told.Get("error")), 200)
		return p.showLogin(e, http.StatusUnauthorized, next, "The provider did not sign you in: "+why)
	}
	asked.Set("code", told.Get("code"))
	asked.Set("redirectURL", p.returnURL(e))
	answer := p.askAuth(e, http.MethodPost, account.Viewers, "auth-with-oauth2", asked)
	return p.concludeFirstStep(e, answer, next, "The provider did not confirm who you are. If it happens again, an admin finds the cause in the dashboard’s log.")
}
