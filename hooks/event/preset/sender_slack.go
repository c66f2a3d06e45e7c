package preset

import (
	"net/url"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

const slackWait = 2500 * time.Millisecond

func init() {
	register(Preset{
		Name: "slack", Title: "Slack", SecretLabel: "Signing secret",
		Group: Messaging, About: "Messages",
		Setup: []string{
			"In your Slack app's settings, open Basic Information, copy the signing secret and save it here first.",
			"Open Event Subscriptions, turn them on and enter this URL. Slack checks it at once.",
			"Subscribe to the events that you want, and reinstall the app if Slack asks.",
		},
		Redelivery: "Slack retries three times in about 6 minutes, and hourly for a day if Delayed Events is on. Later events cannot be sent again.",

		oracle: "Slack's published example",
		handshakes: []handshake{
			{unsigned: true, answer: answerSlackCertificateCheck},
			{when: inBody("type").is("url_verification"), echo: inBody("challenge")},
		},
		check: signature{
			in: inHeader("X-Slack-Signature"), prefix: "v0=",
			text: "v0:{time}:{body}", time: inHeader("X-Slack-Request-Timestamp"),
		},
		id:        []field{inBody("event_id|trigger_id")},
		eventType: []field{inBody("event.type|type")},
		time:      inBody("event_time"),
		refine: func(it item, event *inbound.Event) {
			if event.Type == "" && it.body.Text("command") != "" {
				event.Type = "slash_command"
			}
			if event.ID == "" && event.Type == "block_suggestion" {
				event.ID = it.hash(event.Type, nil)
			}
		},
		// Slack would show our usual JSON to whoever typed the command or pressed the button.
		answer: textReply(""), answerWhen: inBody("trigger_id").exists(),
		questions: []*Question{
			{Name: "slash commands", types: []string{"slash_command"}, Wait: slackWait, Fallback: jsonFallback(
				`{"response_type":"ephemeral","text":"The app did not answer in time. Please try again."}`)},
			// The app can still reply through response_url.
			{Name: "clicks", types: []string{"block_actions"}, Wait: slackWait, Fresh: 30 * time.Minute, Optional: true},
			// An empty 200 would close the form as if it had been taken.
			{Name: "forms and shortcuts", types: []string{"view_submission", "shortcut", "message_action"},
				Wait: slackWait, Fallback: notNow},
			{Name: "requests for options", types: []string{"block_suggestion"}, Wait: slackWait,
				Fallback: jsonFallback(`{"options":[]}`), neverRepeated: true},
		},

		Wording: wording.Slack(),
	})
}

// answerSlackCertificateCheck answers the unsigned form with which Slack tests a slash command's certificate.
func answerSlackCertificateCheck(r Request, _ Settings) (*Reply, *Refusal) {
	if len(r.Body) > 256 {
		return nil, nil
	}
	form, err := url.ParseQuery(string(r.Body))
	form.Del("token")
	if err == nil && form.Encode() == "ssl_check=1" {
		return textReply(""), nil
	}
	return nil, nil
}
