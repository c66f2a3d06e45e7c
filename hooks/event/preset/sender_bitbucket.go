package preset

import "onceover/hooks/event/wording"

func init() {
	register(Preset{
		Name: "bitbucket", Title: "Bitbucket Cloud", SecretLabel: "Secret",
		Group: Development, About: "Code",
		Setup: []string{
			"In the repository, open Repository settings, then Webhooks, and add a webhook with this URL.",
			"Generate a secret there and paste it here.",
			"Choose the triggers that you want.",
		},
		Redelivery: "Bitbucket retries twice at most, so expect gaps. If the webhook's history is on, View requests lists what failed.",

		oracle: "Atlassian's example, as other projects quote it",
		unconfirmed: []string{
			"That `X-Request-UUID` is the same on a retry. It is relied on.",
		},
		// The header has the name of GitHub's SHA-1 one, but holds SHA-256.
		check:     signature{in: inHeader("X-Hub-Signature"), prefix: "sha256="},
		id:        []field{inHeader("X-Request-UUID")},
		eventType: []field{inHeader("X-Event-Key")},
		time:      inHeader("X-Event-Time"),

		Wording: wording.Bitbucket(),
	})
}
