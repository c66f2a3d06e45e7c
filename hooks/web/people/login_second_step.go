package people

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/people"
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

func (p *Pages) beginSecondStep(e *core.RequestEvent, id, next string) error {
	step, ok := findSecondStep(e.App, id)
	if !ok {
		return p.showLogin(e, http.StatusUnauthorized, next, tookTooLong)
	}
	p.SetCookie(e, stepCookie, id, int(step.account.Collection().MFA.Duration))
	if step.takesCode() {
		if err := p.Accounts(e).SendCode(e.Request.Context(), step.account); err != nil {
			return p.codeNotSent(e, next, err)
		}
	}
	return e.Redirect(http.StatusSeeOther, secondStepURL(next))
}

// codeNotSent leads on to the second step all the same, where a code from the server's command line works.
func (p *Pages) codeNotSent(e *core.RequestEvent, next string, err error) error {
	if errors.Is(err, account.ErrMailFailed) || errors.Is(err, account.ErrTooManyCodes) {
		return p.Done(e, secondStepURL(next), views.Bad, "No code was sent: "+err.Error()+".")
	}
	return err
}

const tookTooLong = "That sign-in took too long. Start again."

// atSecondStep wraps a handler that needs the browser's unfinished sign-in.
func (p *Pages) atSecondStep(handle func(*core.RequestEvent, secondStep) error) func(*core.RequestEvent) error {
	return func(e *core.RequestEvent) error {
		if web.RoleOf(e) != web.Guest {
			return e.Redirect(http.StatusSeeOther, afterLogin(e))
		}
		step, ok := findSecondStep(e.App, web.CookieOf(e, stepCookie))
		if !ok {
			return p.showLogin(e, http.StatusUnauthorized, afterLogin(e), tookTooLong)
		}
		return handle(e, step)
	}
}

func (p *Pages) secondStepPage(e *core.RequestEvent, step secondStep) error {
	return p.showSecondStep(e, http.StatusOK, step, "")
}

func (p *Pages) showSecondStep(e *core.RequestEvent, status int, step secondStep, problem string) error {
	codes, err := p.Accounts(e).OpenCodes(step.account)
	if err != nil {
		return err
	}
	page := view.SecondStepPage{
		Email:        step.account.Email(),
		Code:         step.takesCode(),
		Password:     step.account.Collection().PasswordAuth.Enabled && step.Method() != core.MFAMethodPassword,
		Mailed:       len(codes) > 0 && codes[0].SentTo() != "",
		NoMailServer: !e.App.Settings().SMTP.Enabled,
		Form:         views.Form{Values: url.Values{"next": {afterLogin(e)}}, Problem: problem},
	}
	if step.Method() != core.MFAMethodOAuth2 && !step.account.IsSuperuser() {
		page.Providers = providersOf(e.App)
	}
	return p.Render(e, status, view.SecondStep(page))
}

func (p *Pages) passSecondStep(e *core.RequestEvent, step secondStep) error {
	form, err := web.Fields[credentials](e)
	if err != nil {
		return err
	}
	proof := url.Values{"mfaId": {step.Id}}
	if e.Request.PostForm.Has("password") {
		answer := p.withPassword(e, step.account, form.Password, proof)
		return p.concludeSecondStep(e, step, answer, "The password is wrong.")
	}
	// The newest code counts, whether it was mailed or made by `superuser otp`.
	codes, err := e.App.FindAllOTPsByRecord(step.account)
	if err != nil {
		return err
	}
	if len(codes) > 0 {
		proof.Set("otpId", codes[0].Id)
	}
	proof.Set("password", strings.Join(strings.Fields(form.Code), ""))
	answer := p.askAuth(e, http.MethodPost, step.CollectionRef(), "auth-with-otp", proof)
	return p.concludeSecondStep(e, step, answer, "That code is wrong or has expired. Use the newest one.")
}

func (p *Pages) concludeSecondStep(e *core.RequestEvent, step secondStep, answer authAnswer, wrong string) error {
	if answer.Code == http.StatusOK {
		return p.beginSession(e, answer, afterLogin(e))
	}
	status, problem := answer.problem(e, wrong)
	return p.showSecondStep(e, status, step, problem)
}

func (p *Pages) sendNewCode(e *core.RequestEvent, step secondStep) error {
	if !step.takesCode() {
		return e.Redirect(http.StatusSeeOther, secondStepURL(afterLogin(e)))
	}
	if err := p.Accounts(e).SendCode(e.Request.Context(), step.account); err != nil {
		return p.codeNotSent(e, afterLogin(e), err)
	}
	return p.Done(e, secondStepURL(afterLogin(e)), views.Plain, "A new code was sent. Only the newest one works.")
}
