package preset

import (
	"net/http"
	"net/url"

	"onceover/hooks/event/wording"
)

const mandrillEvents = "mandrill_events"

func init() {
	const (
		subject = "[: {msg.subject}]"
		why     = "[: {msg.bounce_description:words}]"
	)
	register(Preset{
		Name: "mandrill", Title: "Mandrill", SecretLabel: "Webhook key",
		Group: Email, About: "Sent and incoming mail", Aliases: []string{"Mailchimp Transactional"},
		Setup: []string{
			"In Mailchimp Transactional, open Settings, then Webhooks, and add one with this URL and the events that you want.",
			"Copy the key that the list of webhooks shows beside it, and paste it here.",
			"Mandrill signs the URL, so behind a proxy set ONCEOVER_PUBLIC_URL to the address that Mandrill calls.",
		},
		Redelivery: "Mandrill keeps a failed batch and tries it again later. If it has turned the webhook off, look up the missed events in its outbound activity.",

		unconfirmed: []string{"A retried event has the same content, and how long it is retried."},
		probes:      []string{http.MethodHead},
		handshakes:  []handshake{{unsigned: true, answer: answerMandrillProbe}},
		check: signature{
			in: inHeader("X-Mandrill-Signature"), algorithm: hmacSHA1, encoding: asBase64, text: "{url}{form}",
		},
		batch: mandrillEvents,
		// The id is a hash: _id names the email, so its opens and clicks share it.
		eventType: []field{inBody("event|type"), inBody("action")},
		time:      inBody("ts"),

		Wording: wording.New(wording.Table{
			Lines: map[string]string{
				"send":        "Email sent to {msg.email}" + subject,
				"delivered":   "Email delivered to {msg.email}" + subject,
				"deferral":    "Email to {msg.email} delayed" + subject,
				"hard_bounce": "Email to {msg.email} bounced" + why,
				"soft_bounce": "Email to {msg.email} bounced for now" + why,
				"reject":      "Email to {msg.email} was not sent[: {msg.reject.reason:words}]",
				"open":        "Email opened by {msg.email}" + subject,
				"click":       "Link clicked by {msg.email}[: {url}]",
				"spam":        "Email reported as spam by {msg.email}" + subject,
				"unsub":       "Recipient {msg.email} unsubscribed",
				"inbound":     "Email received from {msg.from_email}" + subject,
				"blacklist.*": "Denylist entry {reject.email} {@verb}[: {reject.reason:words}]",
				"whitelist.*": "Allowlist entry {entry.email} {@verb}",
			},
			KeyFacts: [][2]string{
				{"To", "msg.email|reject.email|entry.email"}, {"From", "msg.from_email|msg.sender"},
				{"Subject", "msg.subject"}, {"State", "msg.state"},
				{"Reason", "msg.diag|msg.bounce_description|reject.reason"}, {"Link", "url"},
			},
			References: [][2]string{
				{"order", "msg.metadata.order_id"}, {"message", "_id|msg._id"},
				{"email", "msg.from_email|msg.email|reject.email|entry.email"},
			},
			IsNoise:  func(key string) bool { return key == "raw_msg" || key == "html" || key == "content" },
			Problems: []string{"hard_bounce", "reject", "spam"},
		}),
	})
}

// answerMandrillProbe lets through exactly the empty batch that tests a URL, which is signed with a key that
// everyone knows.
func answerMandrillProbe(r Request, _ Settings) (*Reply, *Refusal) {
	if body, err := url.QueryUnescape(string(r.Body)); err == nil && body == mandrillEvents+"=[]" {
		return textReply(""), nil
	}
	return nil, nil
}
