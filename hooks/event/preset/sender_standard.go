package preset

import (
	"slices"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

var supabaseHooks = []string{"before-user-created", "after-user-created", "customize-access-token",
	"mfa-verification", "password-verification", "send-email", "send-sms"}

// refineStandard knows Supabase's auth hooks, which get a new webhook-id at each try.
func refineStandard(it item, event *inbound.Event) {
	markUsualTest(it, event)
	name, id := it.body.Text("metadata.name"), idText(it.body.Get("metadata.uuid"))
	if event.Type == "" && id != "" && slices.Contains(supabaseHooks, name) {
		event.Type, event.ID, event.FormerID = name, id, event.ID
	}
}

func init() {
	register(Preset{
		Name: "standard-webhooks", Title: "Standard Webhooks or Svix", SecretLabel: "Signing secret",
		Group: General, About: "Many services", Aliases: []string{
			"OpenAI", "Clerk", "Resend", "Polar", "Replicate", "Supabase", "Render",
		},
		Setup: []string{
			"In the sender's webhook settings, add an endpoint with this URL.",
			"Paste its signing secret, which starts with whsec_, or its public key, which starts with whpk_.",
		},
		Redelivery: "Most of these senders retry for a day or more. After that, resend or recover the failed messages from the endpoint's page.",

		oracle:    "the standard's Go library",
		check:     standard{},
		id:        []field{standardID},
		eventType: []field{usualType},
		time:      usualTime,
		refine:    refineStandard,
		idNote:    "`webhook-id`; for a Supabase auth hook, `metadata.uuid`",
		// An empty success could skip the app's check, as of a second factor.
		questions: []*Question{{Name: "Supabase auth hooks", types: supabaseHooks, Wait: 4500 * time.Millisecond,
			Fallback: notNow}},

		Wording: wording.Usual(),
	})
}
