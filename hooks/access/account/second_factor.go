package account

import (
	"context"
	"fmt"

	"github.com/pocketbase/pocketbase/core"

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

// SetSecondFactor changes who is asked, from their next sign-in.
func (d Directory) SetSecondFactor(ctx context.Context, asked SecondFactor) error {
	err := d.App.RunInTransaction(func(tx core.App) error {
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

func askForCodes(app core.App, collection string, on bool) error {
	accounts, err := app.FindCollectionByNameOrId(collection)
	if err != nil || accounts.MFA.Enabled == on {
		return err
	}
	if on && !app.Settings().SMTP.Enabled {
		return record.Invalid("mfa", "Set up a mail server first: without one, no code would arrive and nobody could sign in.")
	}
	accounts.MFA.Enabled = on
	accounts.OTP.Enabled = on // left on alone, a code would do in place of the password
	return app.Save(accounts)
}
