package kind

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"onceover/hooks/event/payload"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// Email goes through the mail server in PocketBase's settings. The operator chose that, so no guard applies.
var Email = register(Kind{
	Name: "email", order: 70,
	Label: "The summary, by e-mail", Service: "E-mail", Icon: IconMail,
	URLHint:    "For e-mail, give the addresses in the URL’s place, with commas between them. The mail server is set in the dashboard.",
	ExampleURL: "mailto:you@example.com",
	ByMail:     true,
	check:      checkAddresses, write: previewMail, send: sendMail,
})

func checkAddresses(d *store.Destination) error {
	if !strings.Contains(d.URL, ":") {
		d.URL = "mailto:" + d.URL
	}
	recipients, err := chat.Recipients(d.URL)
	if err != nil {
		return record.Invalid("url", err.Error())
	}
	addresses := make([]string, len(recipients))
	for i, recipient := range recipients {
		addresses[i] = strings.ReplaceAll(url.PathEscape(recipient.Address), "%40", "@")
	}
	d.URL = "mailto:" + strings.Join(addresses, ",")
	if len(d.Headers) > 0 {
		return record.Invalid("headers", "An e-mail takes no further headers.")
	}
	return nil
}

// previewMail is what the pages show. The mailer writes the same from the message.
func previewMail(m chat.Message) Post {
	return Post{http.Header{"Content-Type": {plainText}, "Subject": {m.MailSubject()}}, []byte(m.MailBody())}
}

func sendMail(ctx context.Context, s *Sender, r *Request) Result {
	ctx, cancel := context.WithTimeout(ctx, s.timeoutFor(r.to))
	defer cancel()
	if err := s.Mailer.Send(ctx, r.to.URL, r.id, r.message); err != nil {
		return Result{Unavailable: true, Text: "Not sent: " + payload.Line(err.Error(), keptReply) + ".", Err: err}
	}
	return Result{Outcome: Delivered, Text: "The mail server took it."}
}
