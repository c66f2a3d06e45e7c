package preset

import (
	"net/http"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "mailchimp", Title: "Mailchimp", SecretLabel: "Signing secret or token",
		Group: Email, About: "Audiences and campaigns",
		Setup: []string{
			"In Mailchimp, open the audience's settings, then Webhooks, and create one with this URL and the updates that you want.",
			"Paste its signing secret here. Mailchimp shows it only once.",
			"For a webhook that has no signing secret, make up a token, save it here, and add ?token=TOKEN to the URL.",
		},
		Redelivery: "Mailchimp retries for 75 minutes. After that, ask its API for the members that changed since then.",

		unconfirmed: []string{
			"The form of `X-Mailchimp-Signature`, and whether a retry is signed afresh. So a signature is accepted for 2 hours.",
			"A retry has the same body. Two equal changes to one member within a second count as one.",
		},
		probes: []string{http.MethodGet, http.MethodHead},
		check: anyOf{
			signature{
				in: inHeader("X-Mailchimp-Signature"), separator: ",", timePrefix: "t=",
				prefix: "v1=", text: "{time}.{body}", tolerance: 2 * time.Hour,
			},
			token{},
		},
		// The id is a hash: data[id] names the member.
		eventType: []field{inBody("type")},
		refine: func(it item, event *inbound.Event) {
			event.HappenedAt = payload.ParseTime(it.body.Text("fired_at") + " UTC")
		},

		Wording: wording.New(wording.Table{
			LineKey: func(eventType string, form payload.Object) string {
				if form.Text("data[reason]") == "abuse" {
					return "abuse"
				}
				return eventType
			},
			Lines: map[string]string{
				"subscribe":   "Member {data[email]} subscribed",
				"unsubscribe": "Member {data[email]} unsubscribed",
				"abuse":       "Member {data[email]} reported spam and was removed",
				"profile":     "Profile of {data[email]} updated",
				"upemail":     "Member {data[old_email]} changed address to {data[new_email]}",
				"cleaned":     "Address {data[email]} removed after bounces",
				"campaign":    "Campaign {data[status]:words}[: {data[subject]}]",
			},
			KeyFacts: [][2]string{
				{"Email", "data[email]|data[new_email]"}, {"Old address", "data[old_email]"},
				{"Subject", "data[subject]"}, {"Status", "data[status]"},
				{"Reason", "data[reason]"}, {"Audience", "data[list_id]"},
			},
			References: [][2]string{
				{"email", "data[email]|data[new_email]"}, {"email", "data[old_email]"}, {"campaign", "data[campaign_id]"},
			},
			Problems: []string{"abuse", "cleaned"},
		}),
	})
}
