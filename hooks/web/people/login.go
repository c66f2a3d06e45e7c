package people

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	"github.com/pocketbase/pocketbase/core"
	"github.com/tidwall/gjson"

	"onceover/hooks/access/account"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/people"
)

func afterLogin(e *core.RequestEvent) string {
	if next := e.Request.FormValue("next"); web.IsLocal(next) {
		return next
	}
	return "/"
}

func (p *Pages) loginPage(e *core.RequestEvent) error {
	if web.RoleOf(e) != web.Guest {
		return e.Redirect(http.StatusSeeOther, afterLogin(e))
	}
	exists, err := account.HasAdmin(e.App)
	if err != nil {
		return err
	}
	if !exists {
		return p.Show(e, view.NoAdmin(upsertCommand(e.App)))
	}
	return p.showLogin(e, http.StatusOK, afterLogin(e), "")
}

func (p *Pages) showLogin(e *core.RequestEvent, status int, next, problem string) error {
	form := views.Form{Values: url.Values{"next": {next}, "email": e.Request.PostForm["email"]}, Problem: problem}
	return p.Render(e, status, view.Login(form, providersOf(e.App)))
}

// credentials are the fields of the forms that name or prove an account.
type credentials struct {
	Email    string       `form:"email"`
	Password web.Verbatim `form:"password"`
	Code     string       `form:"code"`
}

func (p *Pages) login(e *core.RequestEvent) error {
	form, err := web.Fields[credentials](e)
	if err != nil {
		return err
	}
	user, err := account.FindLogin(e.App, form.Email)
	if err != nil {
		return err
	}
	answer := p.withPassword(e, user, form.Password, url.Values{})
	return p.concludeFirstStep(e, answer, afterLogin(e), "The e-mail address or the password is wrong.")
}

func (p *Pages) withPassword(e *core.RequestEvent, user *core.Record, typed web.Verbatim, form url.Values) authAnswer {
	form.Set("identity", user.Email())
	form.Set("password", string(typed))
	return p.askAuth(e, http.MethodPost, user.Collection().Name, "auth-with-password", form)
}

// authAnswer is what one of PocketBase's auth routes said.
type authAnswer struct{ *httptest.ResponseRecorder }

func (a authAnswer) field(path string) string { return gjson.GetBytes(a.Body.Bytes(), path).String() }

// askAuth goes through PocketBase's own route, so that all of its checks apply:
// the limit on attempts, the admins' IP list, the auth rule and MFA.
func (p *Pages) askAuth(e *core.RequestEvent, method, collection, action string, form url.Values) authAnswer {
	body := form.Encode()
	request := e.Request.Clone(e.Request.Context())
	request.Method = method
	request.URL = &url.URL{Path: "/api/collections/" + collection + "/" + action}
	request.Body = io.NopCloser(strings.NewReader(body))
	request.ContentLength = int64(len(body))
	request.Form, request.PostForm, request.MultipartForm = nil, nil, nil
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Del("Authorization")
	answer := httptest.NewRecorder()
	p.API.ServeHTTP(answer, request)
	return authAnswer{answer}
}

// concludeFirstStep begins the session, asks for a second factor, or says why not. wrong is for a guess that failed.
func (p *Pages) concludeFirstStep(e *core.RequestEvent, answer authAnswer, next, wrong string) error {
	if answer.Code == http.StatusOK {
		return p.beginSession(e, answer, next)
	}
	if step := answer.field("mfaId"); step != "" {
		return p.beginSecondStep(e, step, next)
	}
	status, problem := answer.problem(e, wrong)
	return p.showLogin(e, status, next, problem)
}

func (a authAnswer) problem(e *core.RequestEvent, wrong string) (status int, problem string) {
	switch a.Code {
	case http.StatusBadRequest:
		return http.StatusUnauthorized, wrong
	case http.StatusForbidden:
		return a.Code, "The settings in the dashboard do not let this account sign in this way from here."
	case http.StatusUnprocessableEntity:
		return http.StatusForbidden, a.field("message") // from account.Admit
	case http.StatusTooManyRequests:
		e.Response.Header().Set("Retry-After", a.Header().Get("Retry-After"))
		return a.Code, account.TooManyAttempts
	}
	return a.Code, "Signing in is not possible just now. Try again in a moment."
}
