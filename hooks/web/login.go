package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/tidwall/gjson"

	"onceover/hooks/records"
	"onceover/views"
)

// localPath matches what a browser cannot read as another site's address.
var localPath = regexp.MustCompile(`^/[a-z_?][!-\[\]-~]*$`)

func isLocal(path string) bool { return localPath.MatchString(path) && !strings.Contains(path, "/..") }

func (s *Site) loginPage(e *core.RequestEvent) error {
	if roleOf(e) != guest {
		return e.Redirect(http.StatusSeeOther, afterLogin(e))
	}
	exists, err := records.HasAdmin(e.App)
	if err != nil {
		return err
	}
	if !exists {
		return s.show(e, views.NoAdmin())
	}
	return s.show(e, views.Login(views.Form{Values: url.Values{"next": {afterLogin(e)}}}))
}

func afterLogin(e *core.RequestEvent) string {
	if next := e.Request.FormValue("next"); isLocal(next) {
		return next
	}
	return "/"
}

func (s *Site) login(e *core.RequestEvent) error {
	return s.signIn(e, e.Request.PostFormValue("email"), e.Request.PostFormValue("password"))
}

// signIn goes through PocketBase's own route, so that all of its checks apply:
// the limit on attempts, the admins' IP list, the auth rule and MFA.
func (s *Site) signIn(e *core.RequestEvent, email, password string) error {
	collection, email, err := records.FindLogin(e.App, email)
	if err != nil {
		return err
	}
	form := url.Values{"identity": {email}, "password": {password}}.Encode()
	request := e.Request.Clone(e.Request.Context())
	request.URL = &url.URL{Path: "/api/collections/" + collection.Name + "/auth-with-password"}
	request.Body, request.ContentLength = io.NopCloser(strings.NewReader(form)), int64(len(form))
	request.Form, request.PostForm, request.MultipartForm = nil, nil, nil
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	answer := httptest.NewRecorder()
	s.API.ServeHTTP(answer, request)

	status, problem := answer.Code, "Signing in is not possible just now. Try again in a moment."
	switch answer.Code {
	case http.StatusOK:
		s.setCookie(e, sessionCookie, gjson.Get(answer.Body.String(), "token").String(), int(collection.AuthToken.Duration))
		return e.Redirect(http.StatusSeeOther, afterLogin(e))
	case http.StatusBadRequest:
		status, problem = http.StatusUnauthorized, "The e-mail address or the password is wrong."
	case http.StatusUnauthorized:
		problem = "This account needs a second step to sign in (MFA), which these pages do not offer."
	case http.StatusForbidden:
		problem = "The settings in the dashboard do not let this account sign in with a password from here."
	case http.StatusTooManyRequests:
		e.Response.Header().Set("Retry-After", answer.Header().Get("Retry-After"))
		problem = tooManyAttempts
	}
	return s.render(e, status, views.Login(refusedForm(e, "", problem)))
}

func (s *Site) logout(e *core.RequestEvent) error {
	s.setCookie(e, sessionCookie, "", -1)
	return e.Redirect(http.StatusSeeOther, "/login")
}
