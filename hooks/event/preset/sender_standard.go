package preset

import "onceover/hooks/event/wording"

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
		refine:    markUsualTest,

		Wording: wording.Usual(),
	})
}
