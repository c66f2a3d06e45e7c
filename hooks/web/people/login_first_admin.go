package people

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/account"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/people"
)

var plainWord = regexp.MustCompile(`^[\w./:\\-]+$`)

// upsertCommand makes an admin in this very data folder, wherever it is typed.
func upsertCommand(app core.App) string {
	quoted := func(path string) string {
		if plainWord.MatchString(path) {
			return path
		}
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	program, errProgram := os.Executable()
	dir, errDir := filepath.Abs(app.DataDir())
	if errors.Join(errProgram, errDir) != nil {
		program = os.Args[0]
		dir = app.DataDir()
	}
	return quoted(program) + " superuser upsert EMAIL PASSWORD --dir " + quoted(dir)
}

// checkSetUpLink accepts the token of PocketBase's installer, whose account goes when the first admin is made.
func checkSetUpLink(e *core.RequestEvent) error {
	installer, err := e.App.FindAuthRecordByToken(e.Request.PathValue("token"), core.TokenTypeAuth)
	if err == nil && installer.IsSuperuser() && installer.Email() == core.DefaultInstallerEmail {
		return nil
	}
	exists, err := account.HasAdmin(e.App)
	if err != nil {
		return err
	}
	if exists {
		return e.Error(http.StatusGone, "This set-up link has been used: there is an admin. Sign in, or ask them for an invitation.", nil)
	}
	return e.Error(http.StatusGone, "This set-up link has expired. Restart Onceover, and it prints a new one.", nil)
}

func (p *Pages) firstAdminPage(e *core.RequestEvent) error {
	if err := checkSetUpLink(e); err != nil {
		return err
	}
	return p.Show(e, view.FirstAdmin(views.Form{}))
}

func (p *Pages) createFirstAdmin(e *core.RequestEvent) error {
	if err := checkSetUpLink(e); err != nil {
		return err
	}
	form, err := web.Fields[credentials](e)
	if err != nil {
		return err
	}
	admin, err := p.Accounts(e).AddAdmin(strings.ToLower(form.Email), string(form.Password))
	if refused, ok := refusal(e, err); ok {
		return p.Refuse(e, view.FirstAdmin(refused))
	}
	if err != nil {
		return err
	}
	return p.signInAnew(e, admin, form.Password)
}
