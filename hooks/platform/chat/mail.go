package chat

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/mail"
	"net/url"
	"strings"
	"unicode"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/mailer"
)

const (
	maxRecipients = 50
	// maxSubject bytes, once encoded, fit the 998 of a header's line.
	maxSubject  = 180
	maxMailText = 20_000
	// maxConnections bounds those left open to a mail server that never answers.
	maxConnections = 64
)

// sentence is an error that is shown to a person as it is.
type sentence string

func (s sentence) Error() string { return string(s) }

// Recipients returns the addresses of a URL such as mailto:a@x.example,b@x.example.
// Its errors are sentences for a form.
func Recipients(mailto string) ([]mail.Address, error) {
	scheme, list, _ := strings.Cut(strings.TrimSpace(mailto), ":")
	switch {
	case !strings.EqualFold(scheme, "mailto") || strings.HasPrefix(list, "//") || strings.Trim(list, ", ") == "":
		return nil, sentence("Write mailto: and then the addresses, such as mailto:ops@example.com,ann@example.com.")
	case strings.Contains(list, "?"):
		return nil, sentence("Give only addresses after mailto:, with no question mark or subject.")
	}
	var recipients []mail.Address
	for i, written := range strings.Split(strings.Trim(list, ", "), ",") {
		written, _ = url.PathUnescape(strings.TrimSpace(written)) // empty on an error, and so refused
		parsed, err := mail.ParseAddress(written)
		if err != nil || parsed.Address != written || strings.ContainsFunc(written, unicode.IsControl) {
			return nil, sentence(fmt.Sprintf("Address %d is not an e-mail address such as ops@example.com. Put commas between addresses.", i+1))
		}
		recipients = append(recipients, *parsed)
	}
	if len(recipients) > maxRecipients {
		return nil, sentence(fmt.Sprintf("Give at most %d addresses. For more, use a mailing list.", maxRecipients))
	}
	return recipients, nil
}

// MailSubject is the subject of a cleaned message.
func (m Message) MailSubject() string {
	return Cut(WithoutEncodedWords(oneLine(cmp.Or(printable(m.Subject), m.Text))), maxSubject)
}

// MailBody is the text of a cleaned message.
func (m Message) MailBody() string {
	body := Cut(m.Text, maxMailText) + "\n"
	if m.Title != "" {
		body += "\n" + m.Title + "\n"
	}
	if m.Link != "" {
		body += "\n" + LinkLabel + ": " + m.Link + "\n"
	}
	return body
}

// Mailer sends plain-text mail with PocketBase's SMTP settings, as they are at
// each message. It is safe for concurrent use.
type Mailer struct {
	app         core.App
	connections chan struct{}
}

// NewMailer returns a Mailer. SMTP need not be set up yet.
func NewMailer(app core.App) *Mailer {
	return &Mailer{app: app, connections: make(chan struct{}, maxConnections)}
}

// Send mails a message to the addresses of a mailto: URL. The same id gives the
// same Message-ID, by which mailboxes drop a repeat. Errors hold no password.
//
// Send returns when ctx ends. PocketBase's client cannot be interrupted, so the
// message may still arrive after that.
func (m *Mailer) Send(ctx context.Context, mailto, id string, message Message) error {
	to, err := Recipients(mailto)
	if err != nil {
		return err
	}
	settings, err := m.app.Settings().Clone() // a copy, since the dashboard may be saving them
	if err != nil {
		return fmt.Errorf("read the mail settings: %w", err)
	}
	if !settings.SMTP.Enabled {
		return errors.New("no mail server is set up: turn on SMTP in the dashboard at /_/, under Settings, Mail settings")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	message = message.Cleaned()
	from := mail.Address{Name: settings.Meta.SenderName, Address: settings.Meta.SenderAddress}
	letter := &mailer.Message{From: from, To: to, Subject: message.MailSubject(), Text: message.MailBody()}
	letter.Headers = map[string]string{
		"Message-ID":     messageID(id, from.Address),
		"Auto-Submitted": "auto-generated", // no out-of-office replies
	}

	select {
	case m.connections <- struct{}{}:
	case <-ctx.Done():
		return fmt.Errorf("the mail server has not answered earlier messages: %w", ctx.Err())
	}
	sent := make(chan error, 1)
	client := m.app.NewMailClient()
	go func() {
		defer func() { <-m.connections }()
		sent <- client.Send(letter)
	}()
	select {
	case err := <-sent:
		return withoutPassword(err, settings.SMTP)
	case <-ctx.Done():
		return fmt.Errorf("the mail server did not answer: %w", ctx.Err())
	}
}

// messageID hashes the id, which may hold anything. The recipe must not change, or a retry would be a new message.
func messageID(id, sender string) string {
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("<%x@%s>", sum[:16], sender[strings.LastIndex(sender, "@")+1:])
}

// withoutPassword guards against a server that quotes the login in its refusal.
func withoutPassword(err error, smtp core.SMTPConfig) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if smtp.Password != "" {
		encode := base64.StdEncoding.EncodeToString
		login := "\x00" + smtp.Username + "\x00" + smtp.Password
		for _, secret := range []string{encode([]byte(login)), encode([]byte(smtp.Password)), smtp.Password} {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return errors.New("the mail server did not take the message: " + Cut(oneLine(printable(text)), 300))
}
