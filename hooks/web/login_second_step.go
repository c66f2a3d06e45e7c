package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/views"
)

// stepCookie holds PocketBase's id of a sign-in that waits for its second factor.
const stepCookie = "onceover_step"

// secondStep is a sign-in whose first factor has passed.
type secondStep struct {
	*core.MFA
	account *core.Record
}

func findSecondStep(app core.App, id string) (step secondStep, ok bool) {
	mfa, err := app.FindMFAById(id)
	if err != nil {
		return step, false
	}
	account, err := app.FindRecordById(mfa.CollectionRef(), mfa.RecordRef())
	return secondStep{mfa, account}, err == nil && !mfa.HasExpired(account.Collection().MFA.DurationTime())
}

func (step secondStep) takesCode() bool {
	return step.account.Collection().OTP.Enabled && step.Method() != core.MFAMethodOTP
}

func secondStepURL(next string) string { return "/login/second-step?next=" + url.QueryEscape(next) }

func (s *Site) beginSecondStep(e *core.RequestEvent, id, next string) error {
	step, ok := findSecondStep(e.App, id)
	if !ok {
		return s.showLogin(e, http.StatusUnauthorized, next, tookTooLong)
	}
	s.setCookie(e, stepCookie, id, int(step.account.Collection().MFA.Duration))
	if step.takesCode() {
		noGuess(e)
		if answer := s.askForCode(e, step); answer.Code != http.StatusOK {
			_, problem := answer.problem(e, "No code could be sent.")
			return s.done(e, secondStepURL(next), views.Bad, problem)
		}
	}
	return e.Redirect(http.StatusSeeOther, secondStepURL(next))
}

func (s *Site) askForCode(e *core.RequestEvent, step secondStep) authAnswer {
	return s.askAuth(e, http.MethodPost, step.CollectionRef(), "request-otp", url.Values{"email": {step.account.Email()}})
}

const tookTooLong = "That sign-in took too long. Start again."

// atSecondStep wraps a handler that needs the browser's unfinished sign-in.
func (s *Site) atSecondStep(handle func(*core.RequestEvent, secondStep) error) func(*core.RequestEvent) error {
	return func(e *core.RequestEvent) error {
		if roleOf(e) != guest {
			return e.Redirect(http.StatusSeeOther, afterLogin(e))
		}
		step, ok := findSecondStep(e.App, cookieOf(e, stepCookie))
		if !ok {
			return s.showLogin(e, http.StatusUnauthorized, afterLogin(e), tookTooLong)
		}
		return handle(e, step)
	}
}

func (s *Site) secondStepPage(e *core.RequestEvent, step secondStep) error {
	return s.showSecondStep(e, http.StatusOK, step, "")
}

func (s *Site) showSecondStep(e *core.RequestEvent, status int, step secondStep, problem string) error {
	page := views.SecondStepPage{Email: step.account.Email(), Code: step.takesCode(), NoMailServer: !e.App.Settings().SMTP.Enabled,
		Password: step.account.Collection().PasswordAuth.Enabled && step.Method() != core.MFAMethodPassword,
		Form:     views.Form{Values: url.Values{"next": {afterLogin(e)}}, Problem: problem}}
	if step.Method() != core.MFAMethodOAuth2 && !step.account.IsSuperuser() {
		page.Providers = providersOf(e.App)
	}
	return s.render(e, status, views.SecondStep(page))
}

func (s *Site) passSecondStep(e *core.RequestEvent, step secondStep) error {
	var answer authAnswer
	form, wrong := url.Values{"mfaId": {step.Id}}, "The password is wrong."
	if e.Request.PostForm.Has("password") {
		answer = s.withPassword(e, step.account, form)
	} else {
		// The newest code counts, whether it was mailed or made by `superuser otp`.
		codes, err := e.App.FindAllOTPsByRecord(step.account)
		if err != nil {
			return err
		}
		if len(codes) > 0 {
			form.Set("otpId", codes[0].Id)
		}
		form.Set("password", strings.Join(strings.Fields(e.Request.PostFormValue("code")), ""))
		answer, wrong = s.askAuth(e, http.MethodPost, step.CollectionRef(), "auth-with-otp", form), "That code is wrong or has expired. Use the newest one."
	}
	if answer.Code == http.StatusOK {
		return s.beginSession(e, answer, afterLogin(e))
	}
	status, problem := answer.problem(e, wrong)
	return s.showSecondStep(e, status, step, problem)
}

func (s *Site) sendNewCode(e *core.RequestEvent, step secondStep) error {
	if answer := s.askForCode(e, step); answer.Code != http.StatusOK {
		status, problem := answer.problem(e, "No code could be sent.")
		return s.showSecondStep(e, status, step, problem)
	}
	return s.done(e, secondStepURL(afterLogin(e)), views.Plain, "A new code was requested. Only the newest one works.")
}
