package account

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// SecondFactor says who is asked for a code by e-mail, after their password or provider.
type SecondFactor struct{ Admins, Viewers bool }

// SecondFactor returns who is asked now.
func (d Directory) SecondFactor() (SecondFactor, error) {
	admins, err := d.App.FindCachedCollectionByNameOrId(Admins)
	if err != nil {
		return SecondFactor{}, err
	}
	viewers, err := d.App.FindCachedCollectionByNameOrId(Viewers)
	if err != nil {
		return SecondFactor{}, err
	}
	return SecondFactor{Admins: admins.MFA.Enabled, Viewers: viewers.MFA.Enabled}, nil
}

// SetSecondFactor changes who is asked, from their next sign-in. Before it asks anyone new, a test message
// must reach the mail server: codes that cannot be sent would lock them out.
func (d Directory) SetSecondFactor(ctx context.Context, asked SecondFactor) error {
	before, err := d.SecondFactor()
	if err != nil {
		return err
	}
	if asked.Admins && !before.Admins || asked.Viewers && !before.Viewers {
		if err := d.testMail(ctx); err != nil {
			return err
		}
	}
	err = d.App.RunInTransaction(func(tx core.App) error {
		if err := askForCodes(tx, Admins, asked.Admins); err != nil {
			return err
		}
		return askForCodes(tx, Viewers, asked.Viewers)
	})
	if err != nil {
		return err
	}
	detail := fmt.Sprintf("admins: %t · viewers and support: %t", asked.Admins, asked.Viewers)
	d.record(ctx, "Set who is asked for a second factor", "", detail)
	return nil
}

// testMail writes to the admin who is acting or, for a token, to the first admin.
func (d Directory) testMail(ctx context.Context) error {
	if !d.App.Settings().SMTP.Enabled {
		return record.Invalid("mfa", "Set up a mail server first: without one, no code would arrive and nobody could sign in.")
	}
	actor := audit.ActorOf(ctx)
	to := actor.Who
	if checkEmail(to) != nil || actor.Via == store.ViaToken {
		admin, err := d.App.FindFirstRecordByFilter(Admins, "")
		if err != nil {
			return err
		}
		to = admin.Email()
	}
	ctx, cancel := context.WithTimeout(ctx, mailTime)
	defer cancel()
	err := chat.NewMailer(d.App).Send(ctx, "mailto:"+url.PathEscape(to), rand.Text(), chat.Message{
		Subject: "Onceover can send you sign-in codes",
		Text:    "An admin is turning on the second factor. Its codes will come the same way as this message.",
	})
	if err != nil {
		return record.Invalid("mfa", fmt.Sprintf("A test message to %s failed, so no code would arrive either: %v", to, err))
	}
	return nil
}

func askForCodes(app core.App, collection string, on bool) error {
	accounts, err := app.FindCollectionByNameOrId(collection)
	if err != nil || accounts.MFA.Enabled == on {
		return err
	}
	accounts.MFA.Enabled = on
	accounts.OTP.Enabled = on // left on alone, a code would do in place of the password
	return app.Save(accounts)
}
