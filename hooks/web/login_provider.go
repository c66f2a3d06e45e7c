package web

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
	"onceover/views"
)

const (
	// providerCookie ties the provider's answer to the browser that asked for it.
	providerCookie  = "onceover_provider"
	providerSeconds = 15 * 60
	returnPath      = "/login/return"
)

// providersOf returns the OAuth2 providers that are turned on for users.
func providersOf(app core.App) (list []views.Provider) {
	users, err := app.FindCachedCollectionByNameOrId(account.Viewers)
	if err != nil || !users.OAuth2.Enabled {
		return nil
	}
	for _, config := range users.OAuth2.Providers {
		// Apple returns by a POST from its own site, which brings none of our cookies.
		if provider, err := config.InitProvider(); err == nil && config.Name != auth.NameApple {
			list = append(list, views.Provider{Name: config.Name, Title: cmp.Or(provider.DisplayName(), config.Name)})
		}
	}
	return list
}

func (s *Site) returnURL(e *core.RequestEvent) string { return s.address(e).String() + returnPath }

func (s *Site) goToProvider(e *core.RequestEvent) error {
	methods := s.askAuth(e, http.MethodGet, account.Viewers, "auth-methods", nil)
	for _, provider := range gjson.Parse(methods.field("oauth2.providers")).Array() {
		if name := provider.Get("name").Str; name == e.Request.PathValue("provider") {
			asked := url.Values{"provider": {name}, "state": {provider.Get("state").Str}, "codeVerifier": {provider.Get("codeVerifier").Str}, "next": {afterLogin(e)}}
			if e.Request.URL.Query().Has("second") {
				asked.Set("mfaId", cookieOf(e, stepCookie))
			}
			s.setCookie(e, providerCookie, asked.Encode(), providerSeconds)
			return e.Redirect(http.StatusSeeOther, provider.Get("authURL").Str+url.QueryEscape(s.returnURL(e)))
		}
	}
	return s.showLogin(e, http.StatusNotFound, afterLogin(e), "That way to sign in is not turned on.")
}

func (s *Site) returnFromProvider(e *core.RequestEvent) error {
	asked, _ := url.ParseQuery(cookieOf(e, providerCookie)) // a damaged one has no state
	told, next := e.Request.URL.Query(), "/"
	if isLocal(asked.Get("next")) {
		next = asked.Get("next")
	}
	if asked.Get("state") == "" || !security.Equal(asked.Get("state"), told.Get("state")) {
		return s.showLogin(e, http.StatusBadRequest, next, "That sign-in took too long, or began in another browser or at another address. Start again.")
	}
	s.setCookie(e, providerCookie, "", -1)
	if told.Has("error") {
		return s.showLogin(e, http.StatusUnauthorized, next, "The provider did not sign you in: "+payload.Line(cmp.Or(told.Get("error_description"), told.Get("error")), 200))
	}
	asked.Set("code", told.Get("code"))
	asked.Set("redirectURL", s.returnURL(e))
	answer := s.askAuth(e, http.MethodPost, account.Viewers, "auth-with-oauth2", asked)
	return s.concludeFirstStep(e, answer, next, "The provider did not confirm who you are. If it happens again, an admin finds the cause in the dashboard’s log.")
}
