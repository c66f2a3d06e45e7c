package preset

import "onceover/hooks/event/wording"

func init() {
	register(Preset{
		Name: "notion", Title: "Notion", SecretLabel: "Verification token",
		Group: Work, About: "Pages and comments",
		Setup: []string{
			"Save this source with no secret: Notion sends one.",
			"Within an hour, open your integration's Webhooks tab in Notion, and create a subscription with this URL.",
			"The verification token then appears on this page, until the first event. Paste it into Notion under Verify.",
		},
		Redelivery: "Notion tries 8 times in about a day. Later events cannot be sent again.",

		oracle:       "Notion's published example",
		offer:        keyOffer{in: inBody("verification_token")},
		check:        signature{in: inHeader("X-Notion-Signature"), prefix: "sha256="},
		id:           []field{inBody("id")},
		eventType:    []field{inBody("type")},
		time:         inBody("timestamp"),
		attempt:      inBody("attempt_number"),
		firstAttempt: 1,
		retryFields:  []string{"attempt_number"},

		Wording: wording.New(wording.Table{
			Lines: map[string]string{
				"comment.*": "Comment {@verb}[ on page {data.page_id}][ in {workspace_name}]",
				"*":         "{@type}[ in {workspace_name}]: {entity.id}",
			},
			KeyFacts: [][2]string{
				{"Workspace", "workspace_name"}, {"Kind", "entity.type"},
				{"ID", "entity.id"}, {"Page", "data.page_id"}, {"Author", "authors.0.id"},
			},
			References: [][2]string{{"", "entity.id"}, {"page", "data.page_id"}, {"parent", "data.parent.id"}},
		}),
	})
}
