package account

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/textproto"
	"slices"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/mails"
	"github.com/pocketbase/pocketbase/tools/routine"
	"github.com/pocketbase/pocketbase/tools/security"
)

const (
	// mailTime is how long a person is kept waiting for the mail server.
	mailTime = 15 * time.Second
	// mostCodes is how many an account may have that have not expired, as in PocketBase's own route.
	mostCodes = 10
)

// Why no code was sent.
var (
	ErrMailFailed   = errors.New("the mail server did not take it")
	ErrTooManyCodes = errors.New("too many were asked for in the last few minutes")
)

// OpenCodes returns an account's second-factor codes that have not expired, newest first.
func (d Directory) OpenCodes(account *core.Record) ([]*core.OTP, error) {
	codes, err := d.App.FindAllOTPsByRecord(account)
	expired := func(code *core.OTP) bool { return code.HasExpired(account.Collection().OTP.DurationTime()) }
	return slices.DeleteFunc(codes, expired), err
}

// SendCode mails a second-factor code to someone whose first factor has passed, and waits for the mail server's
// answer. PocketBase's own route is open to anyone, and so must not tell what became of a message.
func (d Directory) SendCode(ctx context.Context, account *core.Record) error {
	open, err := d.OpenCodes(account)
	if err != nil {
		return err
	}
	if len(open) >= mostCodes {
		return ErrTooManyCodes
	}
	digits := security.RandomStringWithAlphabet(account.Collection().OTP.Length, "1234567890")
	code := core.NewOTP(d.App)
	code.SetCollectionRef(account.Collection().Id)
	code.SetRecordRef(account.Id)
	code.SetPassword(digits)
	if err := d.App.Save(code); err != nil {
		return err
	}

	// PocketBase's client cannot be interrupted. The code of a message that is still on its way stays, and counts.
	ctx, cancel := context.WithTimeout(ctx, mailTime)
	defer cancel()
	sent := make(chan error, 1)
	routine.FireAndForget(func() { sent <- mails.SendRecordOTP(d.App, account, code.Id, digits) })
	select {
	case <-ctx.Done():
		return mailFailed(ctx.Err())
	case err := <-sent:
		if err == nil {
			return nil
		}
		if err := d.App.Delete(code); err != nil { // or it would take the place of one that did arrive
			return err
		}
		return mailFailed(err)
	}
}

func mailFailed(cause error) error {
	if reply, ok := errors.AsType[*textproto.Error](cause); ok { // its text may repeat the password
		cause = fmt.Errorf("the mail server answered %d", reply.Code)
	}
	slog.Error("could not mail a second-factor code", "error", cause)
	return ErrMailFailed
}
